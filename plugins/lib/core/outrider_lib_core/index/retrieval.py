"""Search stored pages. The index finds candidates, and exact counts rank them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from outrider import Call, Filter, KeywordCandidates, OutriderError, Page, Scope

from ..evidence import Bm25, Passage, confidence, query_terms
from ..pages import index_soon
from .indexer import Indexer
from .selection import Selection, Selectors

# An index's own order is rough, so it gives more passages than are kept.
_PASSAGES, _SPARE_PASSAGES = 60, 40
_DEEPER = (1, 10, 100)
# How much the whole page counts beside its passage; chosen on SciFact and on manuals.
_PAGE_WEIGHT = 1.0
_PASSAGES_OF_A_PAGE = 3
_EMBEDDING_SECONDS_IN_SERVER, _EMBEDDING_SECONDS_IN_COMMAND = 1.0, 30.0


@dataclass(frozen=True)
class Match:
    page: Page
    passage: Passage
    score: float


@dataclass(frozen=True)
class Matches:
    items: list[Match]
    """The best passage of each page, the best first."""
    note: str | None = None
    """Why some pages were not searched."""
    passages: Sequence[Match] = ()
    """The best few passages of those same pages, the best first."""
    answers: bool = True
    """False if even the best passages have few of the query's words."""


@dataclass(frozen=True)
class _Scored:
    key: int
    start: int
    end: int
    score: float
    terms: Sequence[str] = ()


def _best_first(scored: Iterable[_Scored]) -> list[_Scored]:
    return sorted(scored, key=lambda each: (-round(each.score, 6), each.key, each.start))


def _best_of_each_page(scored: Iterable[_Scored]) -> list[_Scored]:
    best: dict[int, _Scored] = {}
    for each in _best_first(scored):
        best.setdefault(each.key, each)
    return list(best.values())


def _score(bm25: Bm25, found: KeywordCandidates, keep: int) -> list[_Scored]:
    if not found.passages:
        return []
    usual = found.total_terms / found.total_passages
    passages = _best_first(
        _Scored(each.key, each.start, each.end, bm25.of_terms(each.terms, usual), each.terms)
        for each in found.passages
    )[:keep]
    usual = found.total_terms / found.total_pages
    pages = {key: bm25.of_counts(p.counts, p.length / usual) for key, p in found.pages.items()}
    return _best_first(
        replace(each, score=each.score + _PAGE_WEIGHT * pages[each.key]) for each in passages
    )


async def _matches(
    call: Call, scope: Scope, scored: Sequence[_Scored], limit: int, note: str | None
) -> Matches:
    best = _best_of_each_page(scored)[:limit]
    pages = await call.host.store.archive.pages(scope, [each.key for each in best])
    counts: Counter[int] = Counter()
    firsts, passages = [], []
    for each in _best_first(each for each in scored if each.key in pages):
        counts[each.key] += 1
        match = Match(pages[each.key], Passage(each.start, each.end), each.score)
        if counts[each.key] == 1:
            firsts.append(match)
        if counts[each.key] <= _PASSAGES_OF_A_PAGE:
            passages.append(match)
    return Matches(firsts, note, passages)


async def by_keywords(call: Call, scope: Scope, query: str, where: Filter, limit: int) -> Matches:
    wanted = query_terms(query)

    async def search(selection: Selection) -> Matches:
        note, only = selection.note, selection.keys
        for factor in _DEEPER:  # One page can hold many of the best passages.
            keep = factor * max(_PASSAGES, 3 * limit)
            found = await call.host.store.index.search(scope, wanted, only, keep + _SPARE_PASSAGES)
            bm25 = Bm25({t: found.frequencies.get(t, 0) for t in wanted}, found.total_passages)
            scored = _score(bm25, found, keep)
            if len({each.key for each in scored}) >= limit or len(found.passages) < keep:
                break
        matches = await _matches(call, scope, scored, limit, note)
        return replace(matches, answers=confidence(bm25, [each.terms for each in scored]) >= 0)

    return await call.host.shared(Selectors).join(scope, where).run(call, search)


async def by_meaning(call: Call, scope: Scope, text: str, where: Filter, limit: int) -> Matches:
    """Scores are cosines. Raise `no_embeddings` if the store or the model cannot do this."""
    host, indexer = call.host, call.host.shared(Indexer)
    if not host.store.index.holds_vectors:
        raise _no_embeddings("This store searches by keywords alone.", "Use the lancedb store.")
    if (embedder := indexer.embedder) is None:
        raise _no_embeddings("No embedder is switched on.", "See the EMBEDDER setting.")
    selector = host.shared(Selectors).join(scope, where)
    if reason := await embedder.load():
        raise _no_embeddings(f"No embeddings: {reason}", "Keyword search still works.")
    [vector] = await embedder.embed([text])

    async def search(selection: Selection) -> Matches:
        note, only = selection.note or await _embed(call, scope), selection.keys
        for factor in _DEEPER:
            count = 3 * factor * limit
            found = await host.store.index.nearest(scope, embedder.identity, vector, only, count)
            scored = [_Scored(each.key, each.start, each.end, each.cosine) for each in found]
            if len({each.key for each in scored}) >= limit or len(found) < count:
                break
        return await _matches(call, scope, scored, limit, note)

    return await selector.run(call, search)


async def _embed(call: Call, scope: Scope) -> str | None:
    indexer, resident = call.host.shared(Indexer), call.host.resident
    seconds = _EMBEDDING_SECONDS_IN_SERVER if resident else _EMBEDDING_SECONDS_IN_COMMAND
    try:
        left = await indexer.embed(scope, seconds, call.progress)
    except OutriderError as error:
        if error.reason != "disk_full":
            raise
        left = await indexer.unembedded(scope)
    if not left:
        return None
    index_soon(call.host, scope)
    remedy = "" if resident else " `outrider index` finishes them."
    return f"{left} pages are not embedded yet, and were searched by keywords alone.{remedy}"


def _no_embeddings(message: str, hint: str) -> OutriderError:
    return OutriderError("no_embeddings", message, hint, status=503)
