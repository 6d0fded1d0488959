"""Gather the rankings that the mode asks for, and fuse them."""

import time
from collections import Counter

import anyio

from outrider import Call, Json, Page, clean_url, invalid, origin_of
from outrider_lib_core.evidence import citing, evidence_item, fuse, telling_words
from outrider_lib_core.pages import Domains, PageRequest, read

from . import COLD_START_THRESHOLD
from .signals import Seed, Signals, look_in_store, look_next_door, look_on_web, read_quietly

_ENOUGH = 3
_QUOTES = 3


async def _seed(call: Call, arguments: Json) -> tuple[Seed, bool]:
    """Return the seed, and whether its page had to be fetched."""
    url, concept = arguments.get("url", "").strip(), arguments.get("concept", "").strip()
    if bool(url) == bool(concept):
        raise invalid("Give either url or concept.")
    if concept:
        if arguments["mode"] == "crawl-rank":
            raise invalid("Mode `crawl-rank` needs a url to start from.")
        return Seed(telling_words(concept), concept, Domains.of(arguments)), False
    found = await read(call, PageRequest(url, cache="any"))
    seed = await anyio.to_thread.run_sync(
        Seed.of_page, found.page, clean_url(url), Domains.of(arguments)
    )
    return seed, not found.cached


def _is_cold(call: Call, signals: Signals) -> bool:
    if signals.embedding_available and signals.meaning:
        return (
            signals.meaning[0].score < call.host.settings[COLD_START_THRESHOLD]
            or len(signals.meaning) < _ENOUGH
        )
    return signals.embedding_available or len(signals.keywords) < _ENOUGH


async def run(call: Call, arguments: Json) -> Json:
    started, mode, limit = time.monotonic(), arguments["mode"], arguments["max_results"]
    local = arguments.get("include_cache", arguments.get("include_cached", True))
    web = arguments.get("include_web", True) and mode in ("auto", "web-expansion")
    if not (local or web or mode == "crawl-rank"):
        raise invalid("Neither stored pages nor the web may be searched.", "Allow one of them.")
    (seed, fetched), signals = await _seed(call, arguments), Signals()
    if mode == "crawl-rank":
        await look_next_door(call, seed, limit, signals)
    elif local:
        await look_in_store(call, seed, limit, signals)
    matches = {match.page.url: match for match in (*signals.meaning, *signals.keywords)}
    cold = local and mode != "crawl-rank" and _is_cold(call, signals)
    if web and (mode == "web-expansion" or cold or len(matches) < limit):
        await look_on_web(call, seed, limit, signals)

    pages: dict[str, Page] = {url: match.page for url, match in matches.items()}
    results = _results(signals, pages, arguments)
    if arguments.get("include_full_markdown"):
        async with anyio.create_task_group() as group:
            for url in {row["url"] for row in results} - set(pages):
                group.start_soon(read_quietly, call, url, pages)
        results = [
            row | {"markdown": pages[row["url"]].markdown} if row["url"] in pages else row
            for row in results
        ]
    quoted = [
        (matches[row["url"]], row["relevance_score"]) for row in results if row["url"] in matches
    ]
    evidence = [
        evidence_item(m.page, m.passage, score) for m, score in quoted[:_QUOTES] if m.passage.end
    ]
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
    notes = {
        "cache_seeded": fetched,
        "cold_start": cold and _advice(seed, signals),
        "warning": " ".join(signals.warnings),
    }
    reply |= {name: value for name, value in notes.items() if value}
    return reply | (citing(evidence, arguments) if "citation_format" in arguments else {})


def _results(signals: Signals, pages: dict[str, Page], arguments: Json) -> list[Json]:
    rankings = {
        "fts5_rank": [match.page.url for match in signals.keywords],
        "embedding_rank": [match.page.url for match in signals.meaning],
        "web_rank": [row["url"] for row in signals.web],
    }
    titles = {row["url"]: row["title"] for row in signals.web} | {
        url: page.title for url, page in pages.items()
    }
    fused = scores = fuse(rankings.values())
    if arguments["mode"] == "crawl-rank" and signals.meaning:
        scores = {match.page.url: match.score for match in signals.meaning}
    results = []
    for url, score in list(scores.items())[: arguments["max_results"]]:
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
        if arguments.get("include_ranking_debug"):
            row["ranking_debug"] = {"rrf_score": round(fused[url], 5), **ranks}
        if row["match_signals"]["fused_score"] >= arguments.get("threshold", 0):
            results.append(row)
    return results


def _advice(seed: Seed, signals: Signals) -> str:
    leads = [seed.page.url] if seed.page else [row["url"] for row in signals.web]
    sites = " or ".join(list(dict.fromkeys(map(origin_of, leads)))[:2]) or "a site on the subject"
    return f"Few stored pages are like this. Crawl {sites}, and ask again."
