"""Quotes with "...": where their parts stand, and whether the omission is honest."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from .markup import plain
from .outline import sections
from .sentences import Span, sentences
from .words import Words, cuts_number

_ELLIPSIS = re.compile(r"[\[(] ?(?:\.{3}|…) ?[\])]|\.{3,4}|\.(?: \.){2,3}|…+")
_MAX_GAP_WORDS = 150
_MAX_PARTS = 20
_MAX_PLACES = 200
_SENTENCE_REACH = 600
_NEGATION = re.compile(
    r"\b(?:not?|never|none|nobody|nothing|neither|nor|cannot|without|unless|except|hardly|rarely"
    r"|seldom|false(?:ly)?|untrue|den(?:y|ie[sd])|fail(?:s|ed)? to|unable|unlikely|non"
    r"|nicht|nie|niemals|kein\w*|ohne|ne|pas|jamais|aucune?|sans|nunca|ningun[ao]?|ningún|sin|não"
    r"|sem|senza|niet|geen|inte|ikke|değil|không|nu|не|нет|ни|без|δεν|لا|لم|لن|ليس)\b"
    r"|n['’]t\b|\bn['’]|[不没沒未无無非않]|ない|なかった|ません|नहीं|ไม่",
    re.I,
)
_CLAUSE_END = re.compile(r"[,;:，；：、]")
_ASIDE = re.compile(r"\(.*\)|,[^,]*,|[—–][^—–]*[—–]")
_FOOTNOTE = re.compile(r"\\?\[\d{1,3}\\?\]")


@dataclass(frozen=True)
class Elision:
    span: Span
    """From the quote's first part to its last."""
    omitted: list[str]
    fault: str | None
    """Why the quote does not say what the page does."""


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, plain(_FOOTNOTE.sub("", text))))


def _has_number(text: str) -> bool:
    return any(map(str.isdigit, plain(_FOOTNOTE.sub("", text))))


def _rest_of_sentence(text: str, place: int) -> str:
    """Return what follows `place` in its sentence, if that has words."""
    found = sentences(text, max(place - _SENTENCE_REACH, 0), place + _SENTENCE_REACH)
    rest = next((text[place:end] for start, end in found if start < place < end), "")
    return rest if _has_words(rest) else ""


def _start_of_sentence(text: str, place: int) -> str:
    """Return what precedes `place` in its sentence, if that has words."""
    found = sentences(text, max(place - _SENTENCE_REACH, 0), place + _SENTENCE_REACH)
    opening = next((text[start:place] for start, end in found if start < place < end), "")
    return opening if _has_words(opening) else ""


def _gap_fault(text: str, left: Span, right: Span) -> str | None:
    gap = text[left[1] : right[0]]
    tail, head = _rest_of_sentence(text, left[1]), _start_of_sentence(text, right[0])
    in_one_sentence = len(head) > len(gap)
    # Whole sentences may go; it is the quoted ones that must keep their sense.
    dropped = gap if in_one_sentence else f"{tail} {head}"
    if _NEGATION.search(plain(dropped)):
        return "The ellipsis leaves out a negation."
    if tail and head and not in_one_sentence:
        return "The ellipsis joins parts of different sentences."
    resumed = text[slice(*sentences(text, *right)[0])]
    if not head or not _has_number(resumed):
        return None
    if not in_one_sentence:
        return "The ellipsis leaves out what a number is about."
    if _has_number(gap) and not _ASIDE.fullmatch(gap.strip()):
        return "The ellipsis leaves out a number, and goes on to another."
    return None


def _edge_fault(text: str, span: Span, pieces: Sequence[Words]) -> str | None:
    """An ellipsis at either end of the quote stands for the rest of that clause."""
    dropped = []
    if not pieces[0].texts:
        dropped.append(_CLAUSE_END.split(plain(_start_of_sentence(text, span[0])))[-1])
    if not pieces[-1].texts:
        dropped.append(_CLAUSE_END.split(plain(_rest_of_sentence(text, span[1])))[0])
    return "The ellipsis leaves out a negation." if any(map(_NEGATION.search, dropped)) else None


def _fault(text: str, spans: Sequence[Span], section_starts: Sequence[int]) -> str | None:
    if any(cuts_number(text, span) for span in spans):
        return "A part of the quote starts or ends inside a number."
    for left, right in pairwise(spans):
        entered = [start for start in section_starts if left[1] <= start < right[0]]
        # A part that opens with a section's title shows where it stands.
        if entered and _has_words(text[entered[-1] : right[0]]):
            return "The ellipsis joins text from under different headings or terms."
        if fault := _gap_fault(text, left, right):
            return fault
    return None


def _placements(parts: Sequence[Words], page: Words, near: int) -> Iterator[list[Span]]:
    """Yield the spans of the parts, wherever each follows the one before it closely."""
    first, *later = (list(page.find(part)) for part in parts)
    first.sort(key=lambda number: page.spans[number][0] < near)
    for start in first:
        end = start + len(parts[0].texts)
        spans = [page.span(start, end)]
        for part, places in zip(parts[1:], later, strict=True):
            index = bisect_left(places, end)
            if index == len(places) or places[index] - end > _MAX_GAP_WORDS:
                break
            end = places[index] + len(part.texts)
            spans.append(page.span(places[index], end))
        else:
            yield spans


def elision(quote: str, text: str, page: Words, near: int) -> Elision | None:
    """Return the first honest reading of a quote with ellipses, or else the first of any."""
    pieces = [Words.of(piece) for piece in _ELLIPSIS.split(quote)]
    pieces = [piece if _has_words("".join(piece.texts)) else Words([], []) for piece in pieces]
    parts = [piece for piece in pieces if piece.texts]
    if len(pieces) == 1 or not 0 < len(parts) <= _MAX_PARTS:
        return None
    section_starts = [section.start for section in sections(text)]
    dishonest = None
    for spans in islice(_placements(parts, page, near), _MAX_PLACES):
        span = spans[0][0], spans[-1][1]
        gaps = (text[left[1] : right[0]].strip() for left, right in pairwise(spans))
        fault = _fault(text, spans, section_starts) or _edge_fault(text, span, pieces)
        found = Elision(span, [gap for gap in gaps if _has_words(gap)], fault)
        if fault is None:
            return found
        dishonest = dishonest or found
    return dishonest
