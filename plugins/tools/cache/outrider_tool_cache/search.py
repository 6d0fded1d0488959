"""Search the store by keywords, or by keywords and meaning together."""

import re
from dataclasses import replace

import anyio

from outrider import Call, Filter, Scope
from outrider_lib_core.evidence import best_span, fuse, language_of, model_failure, plain, reads
from outrider_lib_core.index import Match, by_keywords, by_meaning

_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
_FUSION_DEPTH = 20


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


async def find(
    call: Call, scope: Scope, query: str, where: Filter, limit: int, *, hybrid: bool
) -> tuple[list[Match], str | None]:
    """Return the matches, and a warning if meaning could not play its whole part."""
    quoted, warning = bool(_PHRASE.search(query)), None
    depth = max(limit, 100 if quoted else _FUSION_DEPTH if hybrid else 0)
    near: list[Match] | None = None

    async def search_by_meaning() -> None:
        nonlocal near, warning
        try:
            found = await by_meaning(call, scope, query, where, max(limit, _FUSION_DEPTH))
            near, warning = found.items, found.note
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
    matches, warning = found.items, found.note or warning
    if near is not None:
        by_url = {match.page.url: match for match in (*near, *matches)}
        fused = fuse([match.page.url for match in ranking] for ranking in (matches, near))
        matches = [replace(by_url[url], score=score) for url, score in fused.items()]
    if quoted:
        matches = await anyio.to_thread.run_sync(_phrases_first, matches, query)
    return matches[:limit], warning
