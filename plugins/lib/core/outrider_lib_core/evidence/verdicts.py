"""Judge a quote against a text: exact, normalized, altered or absent."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from outrider import Json

from .ellipses import elision
from .markup import link_spans, plain, without_targets
from .sentences import Span, sentences
from .words import Words, cuts_number, cuts_word, number_around

_DEFINITION_MARK = re.compile(r"^[ >]*(:) ", re.M)
# A negation, and at most two more words of its clause.
_OPEN_NEGATION = re.compile(
    r"(?:\b(?:not?|never|cannot|neither|nor|without|nicht|nie|niemals|kein\w*|pas|jamais|nunca|não"
    r"|niet|geen|inte|ikke|не)|n['’]t)(?: +[\w'’-]+){0,2}[ \"“‘']*$",
    re.I,
)
_SENTENCE_REACH = 300
_ALIKE = 0.5
_MAX_PLACES = 1000
_OLD_ID_RANGE = 0x10000


def _finding(verdict: str, start: int, end: int, **more: object) -> Json:
    return {"verdict": verdict, "source_span": {"start": start, "end": end}, **more}


def _places(quote: str, text: str) -> list[Span]:
    return [found.span() for found in islice(re.finditer(re.escape(quote), text), _MAX_PLACES)]


def _lean_places(quote: str, text: str) -> Iterator[Span]:
    """Yield the spans of `text` that are the quote once their link targets are dropped."""
    lean = without_targets(text)
    places = _places(quote, lean) if lean != text else []
    if not places:
        return
    # For each link that lost its target: its span in `lean`, and its span in `text`.
    links: list[tuple[Span, Span]] = []
    lost = 0
    for start, end in link_spans(text, 0, len(text)):
        if not lean.startswith(text[start:end], start - lost):
            kept = len(without_targets(text[start:end]))
            links.append(((start - lost, start - lost + kept), (start, end)))
            lost += end - start - kept
    starts = [short[0] for short, _ in links]

    def original(place: int) -> Span:
        """Return what a character of `lean` stands for: itself, or the whole of its link."""
        index = bisect_right(starts, place)
        if index:
            short, whole = links[index - 1]
            if place < short[1]:
                return whole
            place += whole[1] - short[1]
        return place, place + 1

    for start, end in places:
        if not cuts_number(lean, (start, end)):
            yield original(start)[0], original(end - 1)[1]


def _nearest(places: list[Span], text: str, near: int) -> Span | None:
    """Prefer whole words, and then the first place from `near` on."""
    return min(
        (span for span in places if not cuts_number(text, span)),
        key=lambda span: (cuts_word(text, span), (span[0] - near) % _OLD_ID_RANGE),
        default=None,
    )


def _exact(text: str, span: Span) -> Json:
    found = _finding("exact", *span)
    if cuts_word(text, span):
        found["passage"] = text[max(span[0] - 30, 0) : span[1] + 30]
        found["warning"] = "The quote starts or ends inside a word."
    return found


def _cut_number(text: str, span: Span) -> Json:
    start, end = span
    numbers = list(dict.fromkeys(filter(None, (number_around(text, place) for place in span))))
    differences = [
        {"quote": text[max(a, start) : min(b, end)], "page": text[a:b]} for a, b in numbers
    ]
    whole = min(start, numbers[0][0]), max(end, numbers[-1][1])
    return _finding(
        "altered",
        *whole,
        passage=text[slice(*whole)],
        differences=differences,
        warning="The quote starts or ends inside a number.",
    )


def _word_places(asked: Words, page: Words) -> list[Span]:
    firsts = islice(page.find(asked), _MAX_PLACES) if asked.texts else ()
    return [page.span(first, first + len(asked.texts)) for first in firsts]


def _densest(wanted: list[str], words: list[str]) -> int:
    """Return the start of the window, as long as the quote, that holds most of its words."""
    missing, held, best, best_start = Counter(wanted), 0, 0, 0
    for index, word in enumerate(words):
        if word in missing:
            held += missing[word] > 0
            missing[word] -= 1
        if index >= len(wanted) and (left := words[index - len(wanted)]) in missing:
            missing[left] += 1
            held -= missing[left] > 0
        if held > best:
            best, best_start = held, max(index + 1 - len(wanted), 0)
    return best_start


def _altered(quote: str, text: str, asked: Words, page: Words) -> Json:
    wanted, words = ([word.casefold() for word in side.texts] for side in (asked, page))
    start = _densest(wanted, words)
    low, high = max(start - len(wanted) // 2 - 2, 0), start + 2 * len(wanted) + 2
    blocks = SequenceMatcher(
        None, wanted, words[low:high], autojunk=len(wanted) > 500
    ).get_matching_blocks()[:-1]
    telling = [
        block
        for block in blocks
        if any(word[0].isalnum() for word in wanted[block.a : block.a + block.size])
    ]
    shared = sum(
        word[0].isalnum() for block in telling for word in wanted[block.a : block.a + block.size]
    )
    if shared <= _ALIKE * sum(word[0].isalnum() for word in wanted):
        return {"verdict": "absent"}
    first, last = telling[0], telling[-1]
    low, high = (
        max(low + first.b - first.a, 0),
        min(low + last.b + len(wanted) - last.a, len(words)),
    )
    differences = [
        {
            "quote": quote[slice(*asked.span(a, b))],
            "page": text[slice(*page.span(low + c, low + d))],
        }
        for kind, a, b, c, d in SequenceMatcher(
            None, asked.texts, page.texts[low:high], len(wanted) > 500
        ).get_opcodes()
        if kind != "equal"
    ]
    span = page.span(low, high)
    return _finding("altered", *span, passage=text[slice(*span)], differences=differences)


def _judge(quote: str, text: str, near: int) -> Json:
    places = _places(quote, text)
    span = _nearest(places, text, near) or _nearest(list(_lean_places(quote, text)), text, near)
    if span:
        return _exact(text, span)
    asked, marked = Words.of(quote), Words.of(text)
    # The colon before a definition is markup that a quote may keep or drop.
    page = marked.without({mark.start(1) for mark in _DEFINITION_MARK.finditer(text)})
    places += _word_places(asked, marked) + _word_places(asked, page)
    if span := _nearest(places, text, near):
        return _finding("normalized", *span, passage=text[slice(*span)])
    if places:
        return _cut_number(text, places[0])
    if not asked.texts:
        return {"verdict": "absent"}
    elided = elision(quote, text, marked, near) or elision(quote, text, page, near)
    if elided is None:
        return _altered(quote, text, asked, page)
    shown: Json = {"passage": text[slice(*elided.span)], "omitted": elided.omitted}
    if elided.fault:
        return _finding("altered", *elided.span, **shown, warning=elided.fault)
    return _finding("normalized", *elided.span, **shown)


def _in_citation(quote: str, text: str, cited: Span) -> Span | None:
    start, end = cited
    passage = text[start:end]
    if quote in (passage, without_targets(passage)):
        places = [(0, len(passage))]
    else:
        places = _places(quote, passage) or list(_lean_places(quote, passage))
    return _nearest([(start + a, start + b) for a, b in places], text, start)


def _dropped_negation(text: str, start: int, end: int) -> Json:
    """Return a warning and the whole sentence, if a negation stands right before the span."""
    around = sentences(text, max(start - _SENTENCE_REACH, 0), min(end + _SENTENCE_REACH, len(text)))
    opening = next((a for a, b in around if a < start < b), start)
    if not _OPEN_NEGATION.search(plain(text[opening:start])):
        return {}
    closing = next((b for _, b in around if end <= b), end)
    return {
        "passage": text[opening:closing],
        "warning": "The quote leaves out a negation that stands right before it.",
    }


def judge(
    quote: str, text: str, near: int = 0, end: int | None = None, *, in_context: bool = False
) -> Json:
    """Return the verdict, and unless it is `absent`, the span of `text` that the quote stands for.

    `near` and `end` are the span that a citation names; the quote is looked for there first.
    `in_context` is for a statement: a mere value, such as "5 kg", may well follow "not above".
    """
    found = _judge_cited(quote, text, near, end)
    if in_context and found["verdict"] in ("exact", "normalized"):
        negation = _dropped_negation(text, **found["source_span"])
        if negation and "warning" in found:
            negation["warning"] += f" {found['warning']}"
        found |= negation
    return found


def _judge_cited(quote: str, text: str, near: int, end: int | None) -> Json:
    if end is None:
        return _judge(quote, text, near)
    if span := _in_citation(quote, text, (near, end)):
        return _exact(text, span)
    found = _judge(quote, text, near)
    place = found.get("source_span")
    if place and (place["end"] <= near or end <= place["start"]):
        found.setdefault("warning", "The quote is on the page, but not in the cited passage.")
    return found
