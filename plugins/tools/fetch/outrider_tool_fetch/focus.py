"""Choose the passages of one page that answer a question."""

from dataclasses import dataclass, replace

import anyio

from outrider import Host, Page
from outrider_lib_core.evidence import (
    UNRELATED,
    Passage,
    Ranked,
    Section,
    passages,
    query_terms,
    rank,
    sections,
    telling_words,
    terms,
)

from .sections import Span, folded, is_identifier, names_of, words_of

_PASSAGES, _FEWEST_PASSAGES, _NEAREST_PASSAGES = 8, 4, 2
# Past the first few, passages that score far below the best one only cost tokens.
_SHARE = 0.15
# In so few words, even an ordinary one such as `port` is meant as a name.
_LOOKUP_WORDS = 3
# A name that heads more entries than this, or longer ones, does not settle where to look.
_ENTRIES, _ENTRY_CHARS = 2, 12_000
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


def _named_entries(question: str, page: Page, within: Span) -> list[Section]:
    """Return the terms or headings that the question names, the least nested first."""
    names = [word for word in words_of(question) if is_identifier(word)]
    if not names and _is_lookup(question):
        names = words_of(" ".join(telling_words(question)))
    if not names:
        return []
    # The page's own subject tells none of its entries from another.
    named = set(map(folded, names)) - set(map(folded, words_of(page.title)))
    markdown = page.markdown
    found = [each for each in sections(markdown) if within[0] <= each.start < within[1]]
    entries = [each for each in found if named & names_of(markdown, each)]
    return sorted(entries, key=lambda entry: len(entry.path)) if len(entries) <= _ENTRIES else []


def _pieces(question: str, page: Page, entries: list[Section]) -> list[Ranked]:
    """Return the entries' passages, first those that have the question's other words."""
    markdown, cut = page.markdown, passages(page.markdown)
    chosen: list[Passage] = []
    for entry in entries:
        names = names_of(markdown, entry)
        others = [word for word in words_of(question) if folded(word) not in names]
        asked = set(query_terms(" ".join(others)))
        pieces = [passage for passage in cut if entry.start <= passage.start < entry.end]
        pieces.sort(key=lambda piece: -len(asked & set(terms(markdown[piece.start : piece.end]))))
        chosen += pieces[: _PASSAGES // len(entries)]
    return [Ranked(page, passage, 1.0) for passage in chosen]


def _nearest(question: str, items: list[Ranked]) -> list[Ranked]:
    asked = set(query_terms(question))
    return [item for item in items[:_NEAREST_PASSAGES] if asked & set(terms(item.excerpt))]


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
    entries = await anyio.to_thread.run_sync(_named_entries, question, page, within)
    named = await anyio.to_thread.run_sync(_pieces, question, page, entries) if entries else []
    is_short = all(entry.end - entry.start <= _ENTRY_CHARS for entry in entries)
    looks_up = bool(named) and is_short and _is_lookup(question)
    if looks_up and any(map(is_identifier, words_of(question))):
        # Other entries' defaults and limits are just what a reader would take for this one's.
        return Focus(_falling(_without_overlaps(named)), True, None)
    ranking = await rank(host, question, [page], within=within)
    # The caller chose this page, so a doubtful passage is sent, with the doubt.
    if not looks_up and all(item.score < UNRELATED for item in ranking.items):
        return Focus(named[:1] or _nearest(question, ranking.items), False, ranking.note)
    sure, rest = ranking.items[:_FEWEST_PASSAGES], ranking.items[_FEWEST_PASSAGES:]
    best = sure + [item for item in rest if item.score >= sure[0].score * _SHARE]
    items = named + best if looks_up else best[:2] + named[:2] + best[2:]
    answers = looks_up or ranking.answers
    return Focus(_falling(_without_overlaps(items)[:_PASSAGES]), answers, ranking.note)
