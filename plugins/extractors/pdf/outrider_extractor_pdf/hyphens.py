"""liteparse drops the hyphen at a line's end. Put back those that belong to the word."""

import re
from collections import Counter
from dataclasses import dataclass

from liteparse.types import TextItem

from .boxes import right

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
# These programs do not split words unless they are told to.
_NO_HYPHENATION = re.compile(r"Microsoft|Skia|LibreOffice|OpenOffice|Google|wkhtmltopdf")
_PREFIXES = frozenset({"self", "well", "cross", "half", "quasi"})
_MIN_WORD_CHARS = 4
_MAX_LINE_STEP = 3.0


@dataclass(frozen=True)
class Break:
    head: str
    tail: str


class Spelling:
    """How a document spells its words where no line's end is in the way."""

    def __init__(self, producer: str) -> None:
        self._may_hyphenate = not _NO_HYPHENATION.search(producer)
        self._words: Counter[str] = Counter()
        self._breaks: dict[int, set[Break]] = {}

    def add_page(self, number: int, items: list[TextItem]) -> None:
        self._words.update(_WORD.findall(" ".join(item.text for item in items).lower()))
        breaks = self._breaks[number] = set()
        for item in items:
            text = item.text.rstrip()
            if not text.endswith("-") or not text[-2:-1].isalnum():
                continue
            head = _WORD.findall(text)[-1]
            self._words[head.lower()] -= 1
            for below in items:
                is_next = item.height / 2 < below.y - item.y < _MAX_LINE_STEP * item.height
                if is_next and below.x < right(item) and (tail := _WORD.match(below.text)):
                    breaks.add(Break(head, tail[0]))

    def _is_compound(self, head: str, tail: str, hyphenates: bool) -> bool:
        joined, compound = self._words[head + tail], self._words[f"{head}-{tail}"]
        if joined or compound:
            return compound > joined
        if not hyphenates or len(head) == 1 or head in _PREFIXES or not (head + tail).isalpha():
            return True
        # The tail was counted once where it stands.
        are_words = self._words[head] > 0 and self._words[tail] > 1
        return are_words and min(len(head), len(tail)) >= _MIN_WORD_CHARS

    def correct(self, pages: list[str]) -> list[str]:
        every = (each for breaks in self._breaks.values() for each in breaks)
        hyphenates = self._may_hyphenate or any(
            self._words[(each.head + each.tail).lower()] for each in every if each.tail.islower()
        )
        return [self._correct(text, n, hyphenates) for n, text in enumerate(pages, 1)]

    def _correct(self, text: str, number: int, hyphenates: bool) -> str:
        for each in sorted(self._breaks.get(number, ()), key=lambda each: (each.head, each.tail)):
            head, tail = each.head, each.tail
            if tail in ("and", "or"):  # As in "short- and long-term".
                text = _replace(text, head + tail, f"{head}- {tail}", self._words)
            elif self._is_compound(head.lower(), tail.lower(), hyphenates):
                text = text.replace(f"{head}- {tail}", f"{head}-{tail}")
                text = _replace(text, head + tail, f"{head}-{tail}", self._words)
            else:
                joint = "" if tail[0].islower() else "-"
                text = text.replace(f"{head}- {tail}", head + joint + tail)
        return text


def _replace(text: str, joined: str, spelled: str, words: Counter[str]) -> str:
    """Leave a word alone that the document also spells as one: it may stand so on this page."""
    if joined not in text or words[joined.lower()]:
        return text
    return re.sub(rf"(?<![^\W_]){re.escape(joined)}(?![^\W_])", spelled, text)
