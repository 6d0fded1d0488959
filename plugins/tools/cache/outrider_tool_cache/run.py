"""Search, list, count, check or erase what is stored."""

from datetime import UTC, datetime
from functools import partial

import anyio

from outrider import (
    MB,
    Call,
    Filter,
    Json,
    OutriderError,
    Scope,
    Version,
    clean_url,
    each_of,
    invalid,
)
from outrider_lib_core.evidence import best_span, citation_id, plain, query_terms, terms
from outrider_lib_core.index import Indexer, Match, erase
from outrider_lib_core.pages import (
    PageRequest,
    describe_change,
    index_soon,
    read,
    scope_for,
    timestamp,
)

from .search import find

_CHECKS_AT_ONCE = 4


def _filter(arguments: Json) -> Filter:
    pattern, since = arguments.get("url_pattern", "").strip() or None, None
    if pattern and "*" not in pattern and "://" in pattern:
        pattern = clean_url(pattern)
    elif pattern and "://" not in pattern:
        pattern = f"*{pattern}" if "*" in pattern else f"*{pattern}*"
    if text := arguments.get("since", "").strip():
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise invalid(
                "since is not a date.", "Write it as 2026-01-31 or 2026-01-31T09:00Z."
            ) from None
        since = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return Filter(pattern, since)


async def run(call: Call, arguments: Json) -> Json:
    store, scope = (
        call.host.store,
        scope_for(call, PageRequest("", use_auth=arguments.get("use_auth", False))),
    )
    query, where, limit = arguments.get("query", "").strip(), _filter(arguments), arguments["limit"]
    if arguments.get("stats") and not arguments.get("check_changes"):
        return {"stats": await _stats(call, scope)}
    if arguments.get("history"):
        versions = each_of(partial(store.archive.history, scope, clean_url(arguments["history"])))
        rows = [
            {
                "content_hash": each.page.content_hash,
                "title": each.page.title,
                "seen_at": timestamp(each.seen_at),
                "chars": len(each.page.markdown),
            }
            async for each in versions
        ]
        return {"history": rows}
    if arguments.get("clear") and not arguments.get("check_changes"):
        return {"cleared": await _clear(call, query, where)}
    if query:
        matches, warning = await find(
            call, scope, query, where, limit, hybrid=arguments["mode"] == "hybrid"
        )
    else:
        matches, warning = await _newest(call, scope, where, limit), None
    if arguments.get("check_changes"):
        return {"changes": await _check(call, [match.page.url for match in matches], arguments)}
    reply: Json = {"results": [_result(match, arguments) for match in matches]}
    return reply | ({"warning": warning} if warning else {})


async def _stats(call: Call, scope: Scope) -> Json:
    stats, indexer = await call.host.store.archive.stats(scope), call.host.shared(Indexer)
    index_soon(call.host, scope, changed=False)
    return {
        "total_urls": stats.urls,
        "total_snapshots": stats.snapshots,
        "total_size_mb": round(stats.size / MB, 3),
        "oldest": stats.oldest and timestamp(stats.oldest),
        "newest": stats.newest and timestamp(stats.newest),
        "pending_embeddings": await indexer.pending(scope),
    }


async def _newest(call: Call, scope: Scope, where: Filter, limit: int) -> list[Match]:
    pages = await call.host.store.archive.newest(scope, where, limit)
    return [Match(page, best_span(page.markdown, "", 0, 1000), 0) for page in pages]


def _result(match: Match, arguments: Json) -> Json:
    page = match.page
    return {
        "url": page.url,
        "title": page.title,
        "excerpt": page.markdown[match.passage.start : match.passage.end],
        "source_span": {"start": match.passage.start, "end": match.passage.end},
        "citation_id": citation_id(page.content_hash, match.passage.start),
        "content_hash": page.content_hash,
        "score": float(f"{match.score:.3g}"),
        "fetched_at": timestamp(page.fetched_at),
        "markdown": page.markdown if arguments.get("include_full_markdown") else "",
    }


async def _clear(call: Call, query: str, where: Filter) -> int:
    archive = call.host.store.archive
    if not query and where == Filter():
        hint = "Give url_pattern (`*` for everything), since or query."
        raise invalid("clear needs a filter.", hint)
    doomed = {each.target async for each in each_of(partial(archive.addresses, call.owner, where))}
    if query:
        # A search is content with any of the words; erasing asks for all of them.
        wanted, matching = set(query_terms(query)), set()
        async for entry in each_of(partial(archive.dump, call.owner)):
            if wanted and isinstance(entry, Version) and entry.page.url in doomed:
                if wanted <= set(terms(f"{entry.page.title} {plain(entry.page.markdown)}")):
                    matching.add(entry.page.url)
        doomed = matching
    await erase(call.host, call.owner, doomed)
    return len(doomed)


async def _check(call: Call, urls: list[str], arguments: Json) -> list[Json]:
    changes: dict[str, Json] = {}
    places = anyio.Semaphore(_CHECKS_AT_ONCE)

    async def check(url: str) -> None:
        async with places:
            try:
                found = await read(
                    call,
                    PageRequest(url, cache="revalidate", use_auth=arguments.get("use_auth", False)),
                )
            except OutriderError as error:
                changes[url] = {
                    "changed": False,
                    "error": error.message,
                    "error_reason": error.reason,
                }
            else:
                change = describe_change(found)
                changes[url] = change | {"current_hash": found.page.content_hash}
        await call.progress(len(changes), len(urls), f"{len(changes)} pages checked")

    async with anyio.create_task_group() as group:
        for url in urls:
            group.start_soon(check, url)
    return [{"url": url} | changes[url] for url in urls]
