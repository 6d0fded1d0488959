"""Start from the seed or the site's listings, crawl, and account for every address."""

import time
from collections import Counter

import anyio

from outrider import Call, Json, OutriderError, clean_url, invalid, split_credentials
from outrider_lib_core.evidence import citing, evidence_item, passages

from . import DEADLINE
from .crawler import Crawler
from .frontier import Frontier
from .listings import is_listing, read_listings
from .patterns import Patterns
from .politeness import Politeness
from .render import clip

_SECONDS_TO_REPLY = 60
_ERRORS_SHOWN = 20
# Bounds on what a budget could ever hold, so that a large crawl is not serialised to be cut.
_CHARS_PER_TOKEN, _TOKENS_PER_PAGE = 8, 20


async def run(call: Call, arguments: Json) -> Json:
    started, strategy = time.monotonic(), arguments["strategy"]
    seed, credentials = split_credentials(clean_url(arguments["url"]))
    if credentials:
        raise invalid(
            "A crawl takes no password in its address.", "Use `outrider login` and use_auth."
        )
    mapping = strategy == "map"
    max_pages = arguments.get("max_pages", 200 if mapping else 20)
    patterns = Patterns(
        call, arguments.get("include_patterns", ()), arguments.get("exclude_patterns", ())
    )
    await patterns.check()
    frontier = Frontier(arguments, arguments.get("max_depth", 3 if mapping else 2), patterns)
    frontier.centre_on(seed)
    crawler = Crawler(call, arguments, frontier, Politeness(call), max_pages, strategy != "sitemap")
    reply: Json = {}
    with anyio.move_on_after(DEADLINE - _SECONDS_TO_REPLY) as clock:
        reply = await _crawl(crawler, seed)
    if stopped := "Time ran out." if clock.cancelled_caught else crawler.stopped:
        reply["warning"] = f"The crawl is partial. {stopped} Run it again to go on."
    if mapping:
        await patterns.match(frontier.depths)
        urls = [
            url
            for url in frontier.depths
            if url not in crawler.errors and not frontier.refusal(url)
        ]
        allowed = [url for url in urls[: 2 * max_pages] if await crawler.politeness.allows(url)]
        return {"urls": allowed[:max_pages], "total_found": len(urls), "crawled": 0} | reply
    reply = _accounts(crawler) | reply | await anyio.to_thread.run_sync(_pages, crawler, arguments)
    return reply | {"response_time_ms": round(1000 * (time.monotonic() - started))}


async def _crawl(crawler: Crawler, seed: str) -> Json:
    frontier, strategy = crawler.frontier, crawler.arguments["strategy"]
    reply: Json = {}
    failure = None
    if not is_listing(seed):
        frontier.depths[seed] = 0
        try:
            await crawler.visit(seed)
            seed = crawler.pages[seed].url
        except OutriderError as error:
            # A site without a front page may still list its pages.
            if strategy in ("bfs", "dfs") or not error.reason.startswith(
                ("http_40", "empty", "robots")
            ):
                raise
            failure, crawler.errors[seed] = error, error.reason

    def offer(urls: list[str]) -> bool:
        if frontier.patterns:
            anyio.from_thread.run(frontier.patterns.match, list(frontier.on_site(urls)))
        frontier.add(urls, 0 if is_listing(seed) else min(1, crawler.arguments.get("max_depth", 1)))
        return len(frontier) < 4 * crawler.max_pages

    if strategy in ("sitemap", "map") or is_listing(seed):
        found = reply["sitemap_found"] = await read_listings(crawler.politeness, seed, offer)
        if not found and not crawler.pages:
            raise failure or OutriderError(
                "empty_page", "That address lists no pages.", "Check it.", status=422
            )
        if not found and strategy == "sitemap":
            reply["warning"] = "The site has no sitemap or llms.txt, so links were followed."
            crawler.follows_links, crawler.pages = True, {}
            await crawler.visit(next(iter(frontier.depths)))
    listed = reply.get("sitemap_found")
    await crawler.run(
        lambda: strategy == "map" and bool(listed or len(frontier.depths) >= crawler.max_pages)
    )
    return reply


def _accounts(crawler: Crawler) -> Json:
    frontier = crawler.frontier
    skipped = Counter(frontier.skipped.values()) + Counter({"max_pages": len(frontier)})
    errors = list(crawler.errors.items())[:_ERRORS_SHOWN]
    return {
        "crawled": len(crawler.pages),
        "unchanged": crawler.unchanged,
        "total_found": len(frontier.depths),
        "skipped": dict(skipped),
        "error_counts": dict(Counter(crawler.errors.values())),
        "errors": [{"url": url, "error_reason": reason} for url, reason in errors],
    }


def _pages(crawler: Crawler, arguments: Json) -> Json:
    budget = arguments.get("max_tokens_out", 10**9)
    shown = [(url, crawler.pages[url]) for url in crawler.frontier.depths if url in crawler.pages]
    shown = shown[: budget // _TOKENS_PER_PAGE]
    room, rows, quotes = arguments.get("max_total_chars", 10**12), [], []
    for url, page in shown:
        row: Json = {
            "url": page.url,
            "title": page.title,
            "depth": crawler.frontier.depths[url],
            "markdown": "",
        }
        if arguments.get("include_full_markdown", True):
            row = clip(row | {"markdown": page.markdown}, min(room, budget * _CHARS_PER_TOKEN))
            room -= len(row["markdown"])
        elif opening := passages(page.markdown[:3000], 300):
            quotes.append(evidence_item(page, opening[0], 1))
            row["excerpt"] = quotes[-1]["excerpt"]
        rows.append(row | {"content_hash": page.content_hash})
    reply: Json = {"pages": rows}
    if len(rows) < len(crawler.pages):
        reply |= {"dropped_over_budget": len(crawler.pages) - len(rows), "truncated": True}
    if quotes and "citation_format" in arguments:
        reply |= citing(quotes, arguments)
    if arguments.get("extract_links"):
        edges = [
            {"from": url, "to": to}
            for url, links in crawler.graph.items()
            for to in dict.fromkeys(links)
            if to != url
        ]
        reply["links"] = edges[:budget]
    return reply
