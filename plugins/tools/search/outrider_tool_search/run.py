"""Ask the engines, fuse their lists, read the top pages, and quote their best passages."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import anyio

from outrider import Call, Json, OutriderError, without_anchor
from outrider_lib_core.evidence import NOTHING_ANSWERS, Ranked, Ranking, citation_fields, rank
from outrider_lib_core.pages import PageRequest, read

from . import quotes, results, scores
from .candidates import Candidate, merge, merge_mirrors
from .engines import CACHE, EnginePool, from_cache, gather
from .intent import understand
from .request import SearchRequest
from .stragglers import read_until_answered

if TYPE_CHECKING:
    from outrider_lib_answers import CitedAnswer

_CANDIDATES = 60
_MORE_PAGES = 3
_SHORTLISTS = {"deep": 64}
_PAGE_SECONDS = {"deep": 20.0}


async def run(call: Call, arguments: Json) -> Json:
    started = time.monotonic()
    request = SearchRequest.of(arguments)
    depth, output = request.depth, request.output
    offline = request.stored_only or not call.online
    if offline:
        pool = EnginePool(await from_cache(call, request, 2 * request.max_results))
    else:
        await call.progress(0, None, "Asking the engines")
        pool = await gather(call, request)
    candidates = merge(pool.outcomes, request)
    engines = results.engines(pool, candidates, output)
    if all(outcome.code for outcome in pool.outcomes):
        raise results.every_engine_failed(pool, engines)
    searched = time.monotonic()

    understanding = understand(request)
    by_model = depth in ("balanced", "deep")
    candidates = candidates[:_CANDIDATES]
    context_note = await scores.score(
        call.host, candidates, request, understanding, by_model=by_model
    )
    candidates.sort(key=scores.final, reverse=True)
    ranker = _Ranker(call, request)
    candidates = await _read_pages(call, candidates, request, ranker)
    fetched = time.monotonic()

    scores.score_recency(candidates, request, understanding)
    ranking = await ranker.rank(candidates)
    candidates = _shown(candidates, ranking, request.max_results)
    ranking = replace(ranking, items=_from_shown(ranking, candidates))
    answer = await _answer(call, request, ranking) if output.answer_format else None
    notes = [ranking.note, context_note]
    if offline and not candidates:
        notes.append("No stored page matches; search online.")
    if not ranking.answers and any(candidate.found for candidate in candidates):
        notes.append(f"{NOTHING_ANSWERS} Try other words, or fetch a page that should.")
    notes += [results.nothing_read(candidates), answer.warning if answer else None]
    reply: Json = {"query": request.first_query, "evidence": []}
    if answer:
        status = "llm" if answer.by_llm else "quotes" if answer.found else "no_answer"
        reply |= {"answer": answer.text, "synthesis_status": status}
    reply |= results.results(candidates, output)
    if output.quotes_per_result:
        for row, candidate in zip(reply["results"], candidates, strict=True):
            if candidate.found:
                row["quotes"] = await quotes.of_page(call, candidate.found.page, ranking, request)
    if warning := " ".join(dict.fromkeys(filter(None, notes))):
        reply["warning"] = warning
    evidence = reply["evidence"] = quotes.choose(ranking, request, reply | engines)
    if answer:
        reply |= answer.cited.fields(output.citation_format, evidence)
    else:
        reply |= citation_fields(evidence, output.citation_format)
    if output.max_highlights:
        reply["highlights"] = results.highlights(evidence, reply["citations"])
    total = round(1000 * (time.monotonic() - started))
    return (
        reply
        | engines
        | {
            "query_understanding": understanding,
            "queries_executed": [query.text for query in request.queries],
            "search_time_ms": round(1000 * (searched - started)),
            "fetch_time_ms": round(1000 * (fetched - searched)),
            "total_time_ms": total,
            "response_time_ms": total,
        }
    )


class _Ranker:
    """Ranks the pages that have arrived, and again only if others have since."""

    def __init__(self, call: Call, request: SearchRequest) -> None:
        self._call, self._request = call, request
        self._last: tuple[list[Candidate], Ranking] | None = None

    async def rank(self, candidates: Sequence[Candidate]) -> Ranking:
        arrived = [candidate for candidate in candidates if candidate.found]
        if self._last is None or self._last[0] != arrived:
            self._last = arrived, await _rank(self._call, candidates, self._request)
        return self._last[1]


def _pages_to_read(request: SearchRequest) -> int:
    if request.depth == "fast" or not request.include_content or request.category == "images":
        return 0
    if request.max_fetches is not None:
        return request.max_fetches
    if request.depth == "deep" or request.needs_pages:
        return min(2 * request.max_results, 20)
    return request.max_results


def _with_engines_favourites(
    candidates: list[Candidate], count: int
) -> tuple[list[Candidate], int]:
    """Read the engines' own first results too: they saw the page, and we only its snippet."""
    favourites = sorted(candidates, key=lambda candidate: -candidate.fused)[:count]
    passed_over = [each for each in candidates[count:] if any(each is f for f in favourites)]
    added = passed_over[:_MORE_PAGES]
    rest = [each for each in candidates[count:] if not any(each is a for a in added)]
    return [*candidates[:count], *added, *rest], count + len(added)


async def _read_pages(
    call: Call, candidates: list[Candidate], request: SearchRequest, ranker: _Ranker
) -> list[Candidate]:
    """Return the candidates that are still in the running, the read ones with their pages."""
    depth, most = request.depth, request.max_results
    count = _pages_to_read(request)
    if request.max_fetches is None:
        candidates, count = _with_engines_favourites(candidates, count)
    stealth = request.stealth

    async def fetch(candidate: Candidate) -> None:
        cache: Literal["only", "never", "fresh"] = "never" if request.force_refresh else "fresh"
        page_request = PageRequest(
            candidate.hit.url,
            cache="only" if candidate.engines == [CACHE] else cache,
            render_js="always" if stealth else "auto" if depth == "deep" else "never",
        )
        candidate.failure = OutriderError(
            "timeout", "They took too long.", "Try search_depth `deep`."
        )
        with anyio.move_on_after(20.0 if stealth else _PAGE_SECONDS.get(depth, 8.0)):
            try:
                candidate.found, candidate.failure = await read(call, page_request), None
            except OutriderError as error:
                candidate.failure = error
        if candidate.found and candidate.found.page.url != without_anchor(candidate.hit.url):
            candidate.hit = replace(candidate.hit, url=candidate.found.page.url)

    def passes(c: Candidate) -> bool:
        texts = (c.hit.title, c.hit.snippet, c.found.page.markdown if c.found else "")
        return (
            request.admits_url(c.hit.url)
            and request.admits_date(c.dated[0])
            and request.admits_text(*texts)
        )

    async def is_answered() -> bool:
        arrived = await anyio.to_thread.run_sync(lambda: list(filter(passes, candidates)))
        return (await ranker.rank(arrived)).answers

    output = request.output
    wants_each = output.include_full_markdown or output.quotes_per_result
    is_patient = wants_each or stealth or depth == "deep" or len(request.questions) > 1
    await read_until_answered(candidates[:count], fetch, None if is_patient else is_answered)
    kept = await anyio.to_thread.run_sync(lambda: merge_mirrors(filter(passes, candidates)))
    return kept[: max(most, sum(bool(c.found or c.failure) for c in kept))]


async def _rank(call: Call, candidates: Sequence[Candidate], request: SearchRequest) -> Ranking:
    depth = request.depth
    settle = depth == "balanced" and request.output.max_highlights is None
    pages = [candidate.found.page for candidate in candidates if candidate.found]
    size = max(_SHORTLISTS.get(depth, 32) // len(request.questions), 8)
    rankings = [
        await rank(call.host, q, pages, size, by_model=depth != "ultra-fast", settle=settle)
        for q in request.questions
    ]
    best: dict[object, Ranked] = {}
    for item in sorted((item for r in rankings for item in r.items), key=lambda item: -item.score):
        best.setdefault((item.page.url, item.passage), item)
    for candidate in candidates if rankings[0].by_model else ():
        url = candidate.found and candidate.found.page.url
        own = (item.score for item in best.values() if item.page.url == url)
        candidate.components["cross_encoder"] = max(own, default=0.0)
    note = next((ranking.note for ranking in rankings if ranking.note), None)
    return replace(rankings[0], items=list(best.values()), note=note)


def _shown(candidates: list[Candidate], ranking: Ranking, most: int) -> list[Candidate]:
    """Return the best results by score. The page that answers best is always one of them."""
    ordered = sorted(candidates, key=scores.final, reverse=True)
    best = ranking.items[0].page if ranking.answers else None
    for candidate in ordered[most:]:
        if candidate.found and candidate.found.page is best:
            return [*ordered[: most - 1], candidate]
    return ordered[:most]


def _from_shown(ranking: Ranking, shown: Sequence[Candidate]) -> list[Ranked]:
    urls = {candidate.found.page.url for candidate in shown if candidate.found}
    return [item for item in ranking.items if item.page.url in urls]


async def _answer(call: Call, request: SearchRequest, ranking: Ranking) -> "CitedAnswer":
    from outrider_lib_answers import answer_from

    question = request.questions[0]
    answer = await answer_from(ranking).improved(call, question, ranking.items)
    # A model's text is sent only once it has been checked.
    lines = answer.text.split("\n") if request.output.answer_format == "stream_answer" else []
    for number, line in enumerate(lines, 1):
        await call.progress(number, len(lines), line)
    return answer
