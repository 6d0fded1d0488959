"""Gather the rankings that the mode asks for, and fuse them."""

import time
from collections import Counter

import anyio

from outrider import Call, Json, Page, clean_url, origin_of
from outrider_lib_core.evidence import (
    Ranked,
    citation_fields,
    evidence_item,
    fuse,
    rank,
    telling_words,
)
from outrider_lib_core.pages import PageRequest, read

from . import COLD_START_THRESHOLD
from .request import SimilarRequest
from .signals import Seed, Signals, rank_linked_pages, search_store, search_web, try_read

_ENOUGH = 3
_QUOTES = 3
_SHORTLIST = 16


async def _seed(call: Call, request: SimilarRequest) -> tuple[Seed, bool]:
    """Return the seed, and whether its page had to be fetched."""
    url, concept = request.url, request.concept
    if concept:
        return Seed(telling_words(concept), concept, request.domains), False
    found = await read(call, PageRequest(url, cache="any"))
    seed = await anyio.to_thread.run_sync(Seed.of_page, found.page, clean_url(url), request.domains)
    return seed, not found.cached


def _is_cold(call: Call, signals: Signals) -> bool:
    if signals.embedding_available and signals.meaning:
        return (
            signals.meaning[0].score < call.host.settings[COLD_START_THRESHOLD]
            or len(signals.meaning) < _ENOUGH
        )
    return signals.embedding_available or len(signals.keywords) < _ENOUGH


async def run(call: Call, arguments: Json) -> Json:
    started = time.monotonic()
    request = SimilarRequest.of(arguments)
    mode, limit, local = request.mode, request.max_results, request.include_cache
    seed, fetched = await _seed(call, request)
    signals = Signals()
    if mode == "crawl-rank":
        await rank_linked_pages(call, seed, limit, signals)
    elif local:
        await search_store(call, seed, limit, signals)
    matches = {match.page.url: match for match in (*signals.meaning, *signals.keywords)}
    cold = local and mode != "crawl-rank" and _is_cold(call, signals)
    if request.include_web and (mode == "web-expansion" or cold or len(matches) < limit):
        await search_web(call, seed, limit, signals)

    pages: dict[str, Page] = {url: match.page for url, match in matches.items()}
    results = _results(signals, pages, request)
    if request.include_full_markdown:
        async with anyio.create_task_group() as group:
            for url in {row["url"] for row in results} - set(pages):
                group.start_soon(try_read, call, url, pages)
        results = [
            row | {"markdown": pages[row["url"]].markdown} if row["url"] in pages else row
            for row in results
        ]
    stored = [pages[row["url"]] for row in results if row["url"] in matches]
    evidence = await _evidence(call, seed, stored[:_QUOTES], signals)
    used = [
        name
        for name, found in (
            ("fts5", signals.keywords),
            ("embedding", signals.meaning),
            ("search", signals.web),
        )
        if found
    ]
    sources, total = (
        Counter(row["source"] for row in results),
        round(1000 * (time.monotonic() - started)),
    )
    reply: Json = {
        "results": results,
        "method": "hybrid" if len(used) > 1 else next(iter(used), "fts5" if local else "search"),
        "cache_hits": sources["cache"],
        "search_hits": sources["search"],
        "embedding_available": signals.embedding_available,
        "evidence": evidence,
        "total_time_ms": total,
        "response_time_ms": total,
    }
    # The pages that keywords found may be alike, and only not embedded yet.
    may_be_warm = signals.has_backlog and len(signals.keywords) >= _ENOUGH
    notes = {
        "cache_seeded": fetched,
        "cold_start": cold and not may_be_warm and _advice(seed, signals),
        "warning": " ".join(signals.warnings),
    }
    reply |= {name: value for name, value in notes.items() if value}
    if request.citation_format:
        reply |= citation_fields(evidence, request.citation_format)
    return reply


async def _evidence(call: Call, seed: Seed, pages: list[Page], signals: Signals) -> list[Json]:
    """Quote the best passage of each page, and none if a concept is in no page at all."""
    question = " ".join(seed.words) if seed.page else seed.text
    # The words of a page are no question that a cross-encoder could read.
    ranking = await rank(call.host, question, pages, _SHORTLIST, by_model=seed.page is None)
    if ranking.note:
        signals.warnings.append(ranking.note)
    if pages and seed.page is None and not ranking.answers:
        signals.warnings.append("No stored passage is clearly about this.")
        return []
    best: dict[str, Ranked] = {}
    for item in ranking.items:
        best.setdefault(item.page.url, item)
    quotes = [best[page.url] for page in pages if page.url in best]
    return [evidence_item(item.page, item.passage, item.score) for item in quotes]


def _results(signals: Signals, pages: dict[str, Page], request: SimilarRequest) -> list[Json]:
    rankings = {
        "fts5_rank": [match.page.url for match in signals.keywords],
        "embedding_rank": [match.page.url for match in signals.meaning],
        "web_rank": [row["url"] for row in signals.web],
    }
    titles = {row["url"]: row["title"] for row in signals.web} | {
        url: page.title for url, page in pages.items()
    }
    fused = scores = fuse(rankings.values())
    if request.mode == "crawl-rank" and signals.meaning:
        scores = {match.page.url: match.score for match in signals.meaning}
    results = []
    for url, score in list(scores.items())[: request.max_results]:
        ranks = {name: urls.index(url) + 1 for name, urls in rankings.items() if url in urls}
        row: Json = {
            "url": url,
            "title": titles[url],
            "markdown": "",
            "relevance_score": round(score / max(scores.values()), 3),
            "source": "cache" if url in pages else "search",
            "match_signals": {"fused_score": round(score, 5)}
            | {k: v for k, v in ranks.items() if k != "web_rank"},
        }
        if request.include_ranking_debug:
            row["ranking_debug"] = {"rrf_score": round(fused[url], 5), **ranks}
        if row["match_signals"]["fused_score"] >= request.threshold:
            results.append(row)
    return results


def _advice(seed: Seed, signals: Signals) -> str:
    leads = [seed.page.url] if seed.page else [row["url"] for row in signals.web]
    sites = " or ".join(list(dict.fromkeys(map(origin_of, leads)))[:2]) or "a site on the subject"
    return (
        "Few stored pages are like this; scores only compare the results with each other. "
        f"Crawl {sites}, and ask again."
    )
