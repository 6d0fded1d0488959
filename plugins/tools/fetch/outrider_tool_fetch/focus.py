"""Choose the passages of one page that answer a question."""

from dataclasses import dataclass, replace

import anyio

from outrider import Host, Page
from outrider_lib_core.evidence import (
    Passage,
    Ranked,
    passages,
    query_terms,
    rank,
    sections,
    telling_words,
    terms,
)

from .sections import Span, folded, is_identifier, names_of, words_of

_PASSAGES, _NEAREST_PASSAGES = 8, 2
# Passages that score far below the best one only cost tokens.
_SHARE = 0.15
# In so few words, even an ordinary one such as `port` is meant as a name.
_LOOKUP_WORDS = 3
_ENTRIES, _ENTRY_PASSAGES = 2, 5
_SCORE_STEP = 0.001
NO_ANSWER = "Nothing on this page seems to answer that."


@dataclass(frozen=True)
class Focus:
    items: list[Ranked]
    """The best first."""
    answers: bool
    note: str | None


def _is_lookup(question: str) -> bool:
    return len(telling_words(question)) <= _LOOKUP_WORDS


def _named_entries(question: str, page: Page, within: Span) -> list[Ranked]:
    """Return the passages of entries that the question names; first those with its other words."""
    markdown, words = page.markdown, words_of(question)
    named = {folded(word) for word in words if is_identifier(word)}
    if not named and _is_lookup(question):
        named = {folded(word) for word in words_of(" ".join(telling_words(question)))}
    if not named:
        return []
    found = [each for each in sections(markdown) if within[0] <= each.start < within[1]]
    entries = [each for each in found if each.is_term and named & names_of(markdown, each)]
    if not 0 < len(entries) <= _ENTRIES:
        return []
    cut = passages(markdown)
    chosen: list[Passage] = []
    for entry in entries:
        names = names_of(markdown, entry)
        asked = set(query_terms(" ".join(word for word in words if folded(word) not in names)))
        pieces = [passage for passage in cut if entry.start <= passage.start < entry.end]
        pieces.sort(key=lambda piece: -len(asked & set(terms(markdown[piece.start : piece.end]))))
        chosen += pieces[:_ENTRY_PASSAGES]
    return [Ranked(page, passage, 1.0) for passage in chosen]


def _without_overlaps(items: list[Ranked]) -> list[Ranked]:
    kept: list[Ranked] = []
    for item in items:
        new = item.passage
        if not any(old.passage.start < new.end and new.start < old.passage.end for old in kept):
            kept.append(item)
    return kept


def _falling(items: list[Ranked]) -> list[Ranked]:
    """A full reply is in page order, so its scores must tell the budget which passages are best."""
    for number in range(1, len(items)):
        ceiling = max(items[number - 1].score - _SCORE_STEP, 0)
        items[number] = replace(items[number], score=min(items[number].score, ceiling))
    return items


async def focus(host: Host, question: str, page: Page, within: Span) -> Focus:
    ranking = await rank(host, question, [page], within=within)
    named = await anyio.to_thread.run_sync(_named_entries, question, page, within)
    if not (named or ranking.answers):
        return Focus(ranking.items[:_NEAREST_PASSAGES], False, ranking.note)
    best = [item for item in ranking.items if item.score >= ranking.items[0].score * _SHARE]
    if named and _is_lookup(question):
        is_certain = any(map(is_identifier, words_of(question)))
        # Other entries' defaults and limits are just what a reader would take for this one's.
        items = named if is_certain else named + best
    else:
        items = best[:2] + named[:2] + best[2:]
    return Focus(_falling(_without_overlaps(items)[:_PASSAGES]), True, ranking.note)
