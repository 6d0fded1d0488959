"""Choose the pages that `clear` names, and erase them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import anyio

from outrider import Address, Call, Entry, Filter, Json, Version, each_of, host_of
from outrider_lib_core.evidence import plain, query_terms, terms
from outrider_lib_core.index import erase

from .patterns import Matcher, erasure_matcher
from .request import CacheRequest

_HOSTS_IN_NOTE = 5


async def clear(call: Call, request: CacheRequest) -> Json:
    chosen = await _choose(call, request)
    pages = {address.target for address in chosen}
    reply: Json = {"cleared": 0, "hosts": _hosts(pages)}
    if request.dry_run:
        reply["would_clear"] = len(pages)
    else:
        # Even with no page: memory may hold some, and an earlier erasure may have been cut short.
        await erase(call.host, call.owner, pages | {address.url for address in chosen})
        reply["cleared"] = len(pages)
    if not pages:
        reply["warning"] = await _near_miss(call, request)
    return reply


def _hosts(urls: Collection[str]) -> list[Json]:
    counts = Counter(sorted(map(host_of, urls)))
    return [{"host": host, "pages": count} for host, count in counts.most_common()]


async def _near_miss(call: Call, request: CacheRequest) -> str:
    note = "No stored page matches."
    if request.query:
        note += " A page must have every word of the query."
    word = request.url_pattern.rpartition("://")[2].strip("*")
    anywhere = f"*{word}*"
    if not word or anywhere == request.url_pattern:
        return note
    pages = {each.target for each in await _choose(call, replace(request, url_pattern=anywhere))}
    if not pages:
        return note
    hosts = ", ".join(f"{row['host']} ({row['pages']})" for row in _hosts(pages)[:_HOSTS_IN_NOTE])
    return f"{note} The url_pattern `{anywhere}` would match {len(pages)} pages, on {hosts}."


async def _choose(call: Call, request: CacheRequest) -> list[Address]:
    archive, matches = call.host.store.archive, erasure_matcher(request.url_pattern)
    chosen: list[Address] = []
    after: str | None = ""
    while after is not None:
        batch = await archive.addresses(call.owner, Filter(since=request.since), after)
        chosen += await anyio.to_thread.run_sync(_matching, batch.items, matches)
        after = batch.next
    if request.urls:
        chosen = [each for each in chosen if each.url in request.urls and each.url == each.target]
    if not (request.query and chosen):
        return chosen
    urls = await _with_words(call, {address.target for address in chosen}, request.query)
    return [Address(url, url) for url in urls]


def _matching(addresses: Sequence[Address], matches: Matcher) -> list[Address]:
    return [address for address in addresses if matches(address.url)]


async def _with_words(call: Call, candidates: set[str], query: str) -> set[str]:
    """The index holds only current, searched pages, so every version is read, a batch at a time."""
    wanted = set(query_terms(query))
    found: set[str] = set()
    if not wanted:
        return found

    def holds_every_word(entry: Version) -> bool:
        return wanted <= set(terms(f"{entry.page.title} {plain(entry.page.markdown)}"))

    entry: Entry
    async for entry in each_of(partial(call.host.store.archive.dump, call.owner)):
        if not isinstance(entry, Version):
            continue
        url = entry.page.url
        is_open = url in candidates and url not in found
        if is_open and await anyio.to_thread.run_sync(holds_every_word, entry):
            found.add(url)
    return found
