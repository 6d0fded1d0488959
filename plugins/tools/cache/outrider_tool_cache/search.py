"""Search the store by keywords, or by keywords and meaning together."""

import re
from collections.abc import Iterable
from dataclasses import replace

import anyio

from outrider import Call, Filter, Scope
from outrider_lib_core.evidence import (
    Leads,
    best_span,
    fuse,
    language_of,
    model_failure,
    plain,
    rank,
    reads,
)
from outrider_lib_core.index import Match, Matches, by_keywords, by_meaning

_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
_FUSION_DEPTH = 20
_RERANKED_PAGES = 10
# What the first page of the fused order gains in the ranking; chosen on SciFact.
_FUSION_MERIT = 4.0


def _phrases_first(matches: list[Match], query: str) -> list[Match]:
    """The indexes hold no positions, so a quoted phrase is looked for in the text."""
    phrases = [" ".join(phrase.casefold().split()) for phrase in _PHRASE.findall(query)]
    holding, others = [], []
    for match in matches:
        markdown = match.page.markdown
        if not all(phrase in " ".join(plain(markdown).casefold().split()) for phrase in phrases):
            others.append(match)
            continue
        place = re.search(r"\W+".join(map(re.escape, phrases[0].split())), markdown, re.I)
        if place and not match.passage.start <= place.start() < match.passage.end:
            span = best_span(
                markdown, query, markdown.rfind("\n", 0, place.start()) + 1, place.end() + 300
            )
            holding.append(replace(match, passage=span))
        else:
            holding.append(match)
    return holding + others


def _best_of_each_page(matches: Iterable[Match]) -> list[Match]:
    best: dict[str, Match] = {}
    for match in matches:
        best.setdefault(match.page.url, match)
    return list(best.values())


async def _reranked(call: Call, query: str, found: Matches, near: Matches) -> Matches:
    """Rank the passages of the best pages as `search` would; the other pages follow them."""
    by_url = {match.page.url: match for match in (*near.items, *found.items)}
    fused = fuse([match.page.url for match in each.items] for each in (found, near))
    if not fused:
        return found
    best = max(fused.values())
    leads = Leads(
        {(match.page.url, match.passage.start) for match in near.passages},
        {url: _FUSION_MERIT * score / best for url, score in fused.items()},
    )
    pages = [by_url[url].page for url in fused][:_RERANKED_PAGES]
    ranking = await rank(call.host, query, pages, leads=leads, settle=True)
    note = found.note or near.note or ranking.note
    by_fusion = [replace(by_url[url], score=score / best) for url, score in fused.items()]
    if not ranking.by_model:
        return Matches(by_fusion, note, by_fusion)
    passages = [Match(item.page, item.passage, item.score) for item in ranking.items]
    following = [replace(each, score=each.score * passages[-1].score) for each in by_fusion]
    return Matches(_best_of_each_page([*passages, *following]), note, passages, ranking.answers)


async def find(
    call: Call, scope: Scope, query: str, where: Filter, limit: int, *, hybrid: bool
) -> Matches:
    quoted, warning = bool(_PHRASE.search(query)), None
    depth = max(limit, 100 if quoted else _FUSION_DEPTH if hybrid else 0)
    near = Matches([])

    async def search_by_meaning() -> None:
        nonlocal near, warning
        try:
            near = await by_meaning(call, scope, query, where, max(limit, _FUSION_DEPTH))
        except Exception as error:
            # A fault of the store still fails the call, through the search by keywords.
            failure = model_failure(call.host, "The search by meaning", error)
            warning = f"Searched by keywords alone. {failure}"

    embedder = call.host.embedder
    async with anyio.create_task_group() as group:
        if hybrid and embedder and not reads(embedder, language_of(query)):
            warning = "Searched by keywords alone: the embedder does not read the query's language."
        elif hybrid:
            group.start_soon(search_by_meaning)
        found = await by_keywords(call, scope, query, where, depth)
    if hybrid:
        found = await _reranked(call, query, found, near)
    if quoted:
        items = await anyio.to_thread.run_sync(_phrases_first, found.items, query)
        found = replace(found, items=items, passages=items)
    return replace(found, items=found.items[:limit], note=warning or found.note)
