"""A quote or a page as the words that must agree, and the places where a quote may not stop."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from .sentences import Span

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
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
# With its sign, its separators, a power, and the letters that touch it, as in 10k or v2.
_NUMBER = re.compile(
    r"(?:(?<![\w.)\]-])[-−.]|(?<![A-Za-z])[A-Za-z]{1,12})?\d++"
    r"(?:[.,:]\d++|[\u00a0\u2009\u202f]\d{3}(?!\d))*+"
    r"(?:<sup>[-−]?\d++</sup>|[A-Za-z]{1,12}(?![A-Za-z]))?"
)
_REACH = 80


@dataclass(frozen=True)
class Words:
    texts: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> "Words":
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

    def without(self, unwanted: Container[int]) -> "Words":
        """Leave out the words that start at these offsets."""
        kept = [number for number, span in enumerate(self.spans) if span[0] not in unwanted]
        return Words([self.texts[n] for n in kept], [self.spans[n] for n in kept])

    @cached_property
    def _lines(self) -> str:
        return "\n{}\n".format("\n".join(self.texts))

    def find(self, wanted: "Words") -> Iterator[int]:
        """Yield the number of each word at which `wanted` begins."""
        number = position = 0
        while (place := self._lines.find(wanted._lines, position)) >= 0:
            number += self._lines.count("\n", position, place)
            yield number
            number, position = number + 1, place + 1


def _normal(word: str) -> str:
    return unicodedata.normalize("NFC", word).translate(_QUOTE_MARKS).strip("'")


def _around(pattern: re.Pattern[str], text: str, place: int) -> Span | None:
    found = pattern.finditer(text, max(place - _REACH, 0), place + _REACH)
    return next((each.span() for each in found if each.start() < place < each.end()), None)


def number_around(text: str, place: int) -> Span | None:
    """Return the number that a cut at `place` would split."""
    return _around(_NUMBER, text, place)


def cuts_number(text: str, span: Span) -> bool:
    return any(number_around(text, place) for place in span)


def cuts_word(text: str, span: Span) -> bool:
    return any(_around(_WORD, text, place) for place in span)
