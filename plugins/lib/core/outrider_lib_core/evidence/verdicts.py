"""Judge a quote against a text: exact, normalized, altered or absent."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from outrider import Json

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_TOKEN = re.compile(
    r"(?P<markup>\]\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+\)"
    r"|^[ >]*+(?:```.*|(?:#{1,6}|[-*+]) |(?:\| -{3,} )+\|$)"
    r"|^[ >]+"
    r"|<br>|</?su[bp]>|!?\[|[\]`|\u00ad\u200b]"
    r"|\\(?=[!-/:-@\[-`{-~])|(?<![\d\\])\*+|\*+(?!\d)|\*\*+|(?<!\w)_+|_+(?!\w))"
    rf"|[{_UNSPACED}]|(?:(?<!\w)[-−+.])?\d+(?:[.,:]\d+)*(?![^\W\d])"
    rf"|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963]|_(?=\w)|['’](?=[^\W_]))+|\S",
    re.M,
)
_QUOTE_MARKS = str.maketrans(dict.fromkeys('"“”„«»‘’‚`´「」', "'"))
_CUTS_A_WORD = re.compile(
    rf"[^\W_{_UNSPACED}]\0[^\W_{_UNSPACED}]|\d\0[.,]\d|\d[.,]\0\d|(?<!\w)[-−]\0\d"
)
_ALIKE = 0.5
_MAX_PLACES = 1000


@dataclass(frozen=True)
class _Words:
    texts: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> "_Words":
        """Numbers stay whole, with their sign; quote marks and markup are left out."""
        texts, spans = [], []
        for found in _TOKEN.finditer(text):
            word = found[0] if found[0].isalnum() and found[0].isascii() else _normal(found[0])
            if word and not found["markup"]:
                texts.append(word)
                spans.append(found.span())
        return cls(texts, spans)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return (self.spans[start][0], self.spans[end - 1][1]) if start < end else (0, 0)


def _normal(word: str) -> str:
    return unicodedata.normalize("NFC", word).translate(_QUOTE_MARKS).strip("'")


def _finding(verdict: str, start: int, end: int, **more: object) -> Json:
    return {"verdict": verdict, "source_span": {"start": start, "end": end}, **more}


def _exact(quote: str, text: str, near: int) -> Json | None:
    places = [
        m.start()
        for m, _ in zip(re.finditer(re.escape(quote), text), range(_MAX_PLACES), strict=False)
    ]
    if not places:
        return None

    def cuts(start: int) -> bool:
        return any(
            _CUTS_A_WORD.search(f"{text[max(at - 2, 0) : at]}\0{text[at : at + 2]}")
            for at in (start, start + len(quote))
        )

    # A citation_id holds the last 16 bits of where its passage starts.
    start = min(places, key=lambda place: (cuts(place), (place - near) % 0x10000))
    found = _finding("exact", start, start + len(quote))
    if cuts(start):
        found["passage"] = text[max(start - 30, 0) : start + len(quote) + 30]
        found["warning"] = "The quote starts or ends inside a word or a number."
    return found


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


def _altered(quote: str, text: str, asked: _Words, page: _Words) -> Json:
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


def judge(quote: str, text: str, near: int = 0) -> Json:
    """Return the verdict, and unless it is `absent`, the span of `text` that the quote stands for."""
    if found := _exact(quote, text, near):
        return found
    asked, page = _Words.of(quote), _Words.of(text)
    if not asked.texts:
        return {"verdict": "absent"}
    whole = "\n{}\n".format("\n".join(page.texts))
    place = whole.find("\n{}\n".format("\n".join(asked.texts)))
    if place < 0:
        return _altered(quote, text, asked, page)
    first = whole.count("\n", 0, place)
    span = page.span(first, first + len(asked.texts))
    return _finding("normalized", *span, passage=text[slice(*span)])
