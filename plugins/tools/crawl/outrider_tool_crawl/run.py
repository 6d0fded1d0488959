"""Start from the seed or the site's listings, crawl, and account for every address."""

import time
from collections import Counter
from os.path import commonprefix

import anyio

from outrider import Call, Json, OutriderError, invalid
from outrider_lib_core.evidence import citation_fields, evidence_item, passages
from outrider_lib_core.ocr import ocr_budget
from outrider_lib_core.pages import PageStatusError
from outrider_lib_core.settings import CACHE_MAX_MB, OCR_TIMEOUT

from . import DEADLINE
from .crawler import Crawler
from .evictions import Evictions
from .frontier import Frontier
from .journal import Journal
from .listings import Listings, is_listing
from .parts import Parts
from .patterns import Patterns
from .politeness import Politeness
from .reader import Reader
from .refetch import check_fetch_arguments, refetch
from .render import clip
from .request import CrawlRequest

_SECONDS_TO_REPLY = 60
_ERRORS_SHOWN, _BLOCKED_SHOWN = 20, 100
# Listed addresses may fail or repeat, so more are taken than there are pages to store.
_LISTED_PER_PAGE = 4
_NO_PAGE_STATUSES = range(400, 411)
_NO_PAGE_REASONS = ("empty_page", "empty_shell", "robots", "robots_unavailable")
# Bounds on what a budget could ever hold, so that a large crawl is not serialised to be cut.
_CHARS_PER_TOKEN, _TOKENS_PER_PAGE = 8, 20


async def check(call: Call, arguments: Json) -> None:
    """Refuse the arguments that `run` would, without asking the site."""
    request = CrawlRequest.parse(arguments)
    await Patterns(call, request.include_patterns, request.exclude_patterns).check()
    if request.fetch_arguments is not None:
        await check_fetch_arguments(call, request.seed, request.fetch_arguments)


def _crawler(call: Call, request: CrawlRequest) -> Crawler:
    patterns = Patterns(
        call, request.include_patterns, request.exclude_patterns, request.match_path
    )
    frontier, politeness = Frontier(request, patterns), Politeness(call)
    frontier.centre_on(request.seed)
    politeness.delay = max(politeness.delay, request.delay_seconds)
    journal = Journal(call)
    reader = Reader(call, politeness, patterns, journal, request.use_auth, request.force_refresh)
    evictions = Evictions(call.host.store.archive, reader.scope)
    crawler = Crawler(call, request, frontier, politeness, reader, evictions, request.follows_links)
    if call.job and call.host.queue.is_shared and request.strategy != "dfs":
        crawler.parts = Parts(reader)
    return crawler


async def run(call: Call, arguments: Json) -> Json:
    await check(call, arguments)
    if "fetch_arguments" in arguments and not call.job:
        raise invalid("fetch_arguments is for a job.", "Pass `background`.")
    crawler = _crawler(call, CrawlRequest.parse(arguments))
    try:
        reply = await _reply(crawler)
    finally:
        if crawler.parts:
            await crawler.parts.withdraw()
    crawler.update_counts(has_ended=True)
    await crawler.reader.journal.erase()
    return reply


async def _reply(crawler: Crawler) -> Json:
    started, call, request = time.monotonic(), crawler.call, crawler.request
    deadline = anyio.current_effective_deadline() if call.job else anyio.current_time() + DEADLINE
    deadline -= _SECONDS_TO_REPLY
    reply: Json = {}
    with (
        anyio.CancelScope(
            deadline=min(deadline, anyio.current_time() + request.max_seconds)
        ) as clock,
        ocr_budget(call.host.settings[OCR_TIMEOUT]),
    ):
        reply = await _crawl(crawler, request.seed)
    if clock.cancelled_caught:
        crawler.stopped = "Time ran out."
    if request.strategy == "map":
        return await _map(crawler) | reply | _warnings(crawler, reply)
    await crawler.drop_evicted()
    reply = _accounts(crawler) | reply | _warnings(crawler, reply)
    if request.lists_pages or call.job:
        reply |= await anyio.to_thread.run_sync(_pages, crawler)
    elif crawler.pages:
        reply["hint"] = _how_to_read([page.url for page in crawler.pages.values()], request)
    if request.fetch_arguments is not None:
        reply = await refetch(call, reply, request.fetch_arguments, deadline)
    if request.extract_links:
        reply["links"] = await anyio.to_thread.run_sync(_links, crawler)
    return reply | {"response_time_ms": round(1000 * (time.monotonic() - started))}


async def _map(crawler: Crawler) -> Json:
    frontier, most = crawler.frontier, crawler.request.max_pages
    await frontier.patterns.match(frontier.depths)
    urls = [
        url for url in frontier.depths if url not in crawler.errors and not frontier.refusal(url)
    ]
    urls[1:] = await anyio.to_thread.run_sync(lambda: sorted(urls[1:], key=frontier.priority))
    allowed = [url for url in urls[: 2 * most] if await crawler.politeness.allows(url)]
    reply: Json = {"urls": allowed[:most], "total_found": len(urls), "crawled": 0}
    if crawler.errors:
        accounts = _accounts(crawler)
        reply |= {name: accounts[name] for name in ("error_counts", "errors")}
    return reply


def _warnings(crawler: Crawler, reply: Json) -> Json:
    evictions, quota = crawler.evictions, crawler.call.host.settings[CACHE_MAX_MB]
    fields: Json = {}
    notes = [reply["warning"]] if "warning" in reply else []
    if evictions.lost and crawler.request.strategy != "map":
        who = "ask the admin to raise" if crawler.call.owner else "raise"
        notes.append(
            f"The crawl did not fit in the quota of {quota:g} MB: it stopped when "
            f"{len(evictions.lost)} of its own pages were evicted. Narrow it with "
            f"include_patterns, or {who} the quota: `outrider config set cache_max_mb MEGABYTES`."
        )
    elif crawler.stopped:
        notes.append(f"The crawl is partial. {crawler.stopped} Run it again to go on.")
    if evictions.older_pages:
        fields["evicted"] = evictions.older_pages
        notes.append(f"{evictions.older_pages} older pages were evicted to stay in {quota:g} MB.")
    if notes:
        fields["warning"] = " ".join(notes)
    return fields


def _is_missing_page(error: OutriderError) -> bool:
    if isinstance(error, PageStatusError):
        return error.http_status in _NO_PAGE_STATUSES
    return error.reason in _NO_PAGE_REASONS


async def _crawl(crawler: Crawler, seed: str) -> Json:
    frontier, request = crawler.frontier, crawler.request
    strategy = request.strategy
    reply: Json = {}
    failure = None
    if crawler.parts:
        await crawler.parts.withdraw_earlier()
    begun = await crawler.reader.journal.load()
    if not is_listing(seed):
        frontier.depths[seed] = 0
        try:
            await crawler.visit_seed(seed)
            seed = crawler.pages[seed].url
        except OutriderError as error:
            # A site without a front page may still list its pages.
            if not request.reads_listings or not _is_missing_page(error):
                raise
            failure, crawler.errors[seed] = error, error.reason

    def offer(urls: list[str]) -> bool:
        enough = _LISTED_PER_PAGE * request.max_pages
        if len(frontier) >= enough:
            # Only nearer pages are still looked for; the rest would fill the frontier.
            last = frontier.priority_at(enough)
            urls = [url for url in urls if frontier.priority(url) < last]
        if frontier.patterns:
            anyio.from_thread.run(frontier.patterns.match, list(frontier.on_site(urls)))
        frontier.add(urls, 0 if is_listing(seed) or request.sitemap else min(1, request.max_depth))
        return frontier.best_found < enough

    if request.reads_listings or is_listing(seed):
        listings = Listings(crawler.call, crawler.politeness, seed, frontier.focus)
        found = reply["sitemap_found"] = await listings.read(offer, crawler.sitemap_url)
        if not crawler.pages and (not found or (failure and request.sitemap and not frontier)):
            raise failure or OutriderError(
                "empty_page", "That address lists no pages.", "Check it.", status=422
            )
        if not found and strategy == "sitemap" and not request.sitemap:
            reply["warning"] = "The site has no sitemap or llms.txt, so links were followed."
            crawler.follows_links, crawler.pages = True, {}
            await crawler.visit_seed(next(iter(frontier.depths)))

    def is_done() -> bool:
        if len(frontier.matches) >= request.max_matches:
            taken = frontier.matches if strategy == "map" else frontier.matches & set(crawler.pages)
            if len(taken.difference(crawler.errors, frontier.skipped)) >= request.max_matches:
                return True
        if strategy == "map":
            if reply.get("sitemap_found") or frontier.best_found >= request.max_pages:
                return True
            return len(frontier.depths) >= request.max_pages and not frontier.has_best()
        # Each further page would only push out another of the crawl's own.
        return bool(crawler.evictions.lost)

    await crawler.resume(begun)
    await crawler.run(is_done)
    return reply


def _accounts(crawler: Crawler) -> Json:
    frontier = crawler.frontier
    skipped = Counter(frontier.skipped.values()) + Counter({"max_pages": len(frontier)})
    errors = list(crawler.errors.items())[: None if crawler.call.job else _ERRORS_SHOWN]
    blocked = [url for url, reason in frontier.skipped.items() if reason == "robots"]
    accounts: Json = {
        "crawled": len(crawler.pages),
        "unchanged": len(crawler.unchanged),
        "total_found": len(frontier.depths),
        "skipped": dict(skipped),
        "error_counts": dict(Counter(crawler.errors.values())),
        "errors": [{"url": url, "error_reason": reason} for url, reason in errors],
    }
    if blocked and crawler.call.job:
        accounts["robots_blocked"] = blocked[:_BLOCKED_SHOWN]
    return accounts


def _pages(crawler: Crawler) -> Json:
    request = crawler.request
    budget = request.max_tokens_out
    shown = [(url, crawler.pages[url]) for url in crawler.frontier.depths if url in crawler.pages]
    # A budget cuts from the end.
    shown[1:] = sorted(shown[1:], key=lambda row: crawler.frontier.priority(row[0]))
    shown = shown[: budget // _TOKENS_PER_PAGE]
    room, rows, quotes = request.max_total_chars, [], []
    for url, page in shown:
        row: Json = {
            "url": page.url,
            "title": page.title,
            "depth": crawler.frontier.depths[url],
            "markdown": "",
        }
        if request.include_full_markdown:
            row = clip(row | {"markdown": page.markdown}, min(room, budget * _CHARS_PER_TOKEN))
            room -= len(row["markdown"])
        elif opening := passages(page.markdown[:3000], 300):
            quotes.append(evidence_item(page, opening[0], 1))
            row["excerpt"] = quotes[-1]["excerpt"]
        if page.details.warnings:
            row["warning"] = " ".join(page.details.warnings)
        rows.append(row | {"content_hash": page.content_hash})
    reply: Json = {"pages": rows}
    if len(rows) < len(crawler.pages):
        reply |= {"dropped_over_budget": len(crawler.pages) - len(rows), "truncated": True}
    if quotes and request.citation_format:
        reply |= citation_fields(quotes, request.citation_format)
    return reply


def _links(crawler: Crawler) -> list[Json]:
    edges = [
        {"from": url, "to": to}
        for url, links in crawler.graph.items()
        for to in dict.fromkeys(links)
        if to != url
    ]
    return edges[: crawler.request.max_tokens_out]


def lean_hint(arguments: Json, reply: Json) -> str | None:
    request = CrawlRequest.parse(arguments | {"detail": "lean"})
    urls = [page["url"] for page in reply.get("pages", ())]
    return _how_to_read(urls, request) if urls and not request.lists_pages else None


def _how_to_read(urls: list[str], request: CrawlRequest) -> str:
    shared = commonprefix(urls)  # noqa: RUF071 - it is cut back to a slash below.
    pattern = f"{shared[: shared.rfind('/') + 1]}*"
    login = " Pass use_auth." if request.use_auth else ""
    return f"Ask `cache` with a query and url_pattern {pattern}, or `fetch` a page.{login}"
