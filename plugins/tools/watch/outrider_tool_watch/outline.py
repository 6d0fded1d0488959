"""Tell a shuffle from a swap: after a shuffle, each line still stands under the same labels."""

import re
from collections import Counter
from collections.abc import Sequence

from .slots import has_words

MARKER = re.compile(r"^( *)(?:[-*+]|(\d+)[.)]) ")
_HEADING = re.compile(r"(#{1,6}) ")
STATUS = re.compile(
    r"\W*(?:not |un)?(?:open|closed|yes|no|on|off|up|down|online|offline|available|full|free|booked"
    r"|sold out|in stock|out of stock|operational|degraded|outage|active|inactive|passed|failed"
    r"|pending|cancell?ed|delayed|on time)\W*",
    re.I,
)
_REFERS_BACK = re.compile(r"\W*(?:it|they|this|these|he|she|yes|no|currently|now)\b", re.I)
_SENTENCE = re.compile(r"\S+ \S+ .*[.!]\W*|.*。|!?\[.*\)|[^:]+: .+")
_MONEY = re.compile(r"\W*(?:price|from|only)?\W*[$€£¥].{1,12}", re.I)

Place = int
"""Stands for all the labels over a line."""


def _is_value(text: str) -> bool:
    is_figure = any(map(str.isdigit, text)) and not has_words(text)
    return is_figure or bool(STATUS.fullmatch(text) or _MONEY.fullmatch(text))


def _label_of(line: str) -> str:
    return line.partition(": ")[0]


class _Outline:
    def __init__(self, lines: Sequence[str]) -> None:
        self._labels = Counter(map(_label_of, lines))
        self._headings: list[tuple[int, Place]] = [(0, 0)]
        self._items: list[tuple[int, Place]] = []
        self._under: Place = 0
        self._table: Place | None = None
        self._rows_under: Place = 0
        self._in_code = False

    def place(self, line: str, following: str) -> Place:
        if not line.startswith("|"):
            self._table = None
        if line.startswith("```"):
            self._in_code = not self._in_code
        if self._in_code:
            return self._continue(line)
        if MARKER.match(line) or (self._items and line.startswith(" ")):
            return self._item(line)
        self._items.clear()
        if heading := _HEADING.match(line):
            return self._heading(line, len(heading[1]))
        return self._row(line) if line.startswith("|") else self._paragraph(line, following)

    def _continue(self, line: str) -> Place:
        """Tie a line to what came before, and what follows to it."""
        place, self._under = self._under, hash((self._under, line))
        return place

    def _heading(self, line: str, level: int) -> Place:
        while self._headings[-1][0] >= level:
            self._headings.pop()
        place = self._headings[-1][1]
        self._under = hash((place, line))
        self._headings.append((level, self._under))
        return place

    def _item(self, line: str) -> Place:
        marker, text = MARKER.match(line), MARKER.sub("", line).strip()
        indent, is_value = len(line) - len(line.lstrip()), _is_value(text)
        # A bare value belongs to the item before it, even in a flat list.
        while self._items and self._items[-1][0] >= indent + is_value:
            self._items.pop()
        parent = self._items[-1][1] if self._items else self._under
        place = hash((parent, marker[2] if marker else None))
        if marker and not is_value:
            self._items.append((indent, hash((place, text))))
        elif self._items and not marker:
            self._items[-1] = self._items[-1][0], hash((place, text))
        return place

    def _row(self, line: str) -> Place:
        if self._table is None:
            place = self._continue(line)
            self._table = self._rows_under = self._under
            return place
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) > 1 and len(set(cells) - {""}) == 1 and cells[0]:
            self._rows_under = hash((self._table, line))  # It heads a group of rows.
            return self._table
        if len(cells) == 1 or not any(cells[:1]):
            place, self._rows_under = self._rows_under, hash((self._rows_under, line))
            return place
        return self._rows_under

    def _depends(self, line: str) -> bool:
        """Say whether a line means nothing without the one before it."""
        is_repeated = self._labels[_label_of(line)] > 1
        return is_repeated or _is_value(line) or bool(_REFERS_BACK.match(line))

    def _paragraph(self, line: str, following: str) -> Place:
        if self._depends(line):
            return self._continue(line)
        is_link = line.startswith("[")
        if _SENTENCE.fullmatch(line) and not (is_link and self._depends(following)):
            return self._under
        if self._depends(following) or _SENTENCE.fullmatch(following) or MARKER.match(following):
            section = self._headings[-1][1]  # It is the title of a card.
            self._under = hash((section, line))
            return section
        return self._continue(line)


def _placed(lines: Sequence[str]) -> list[tuple[Place, str]]:
    outline = _Outline(lines)
    return [
        (outline.place(line, following), MARKER.sub("", line))
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
    ]


def swapped(old_lines: Sequence[str], new_lines: Sequence[str]) -> list[str]:
    """Of the same lines in two orders, return those that now stand under another label."""
    old, new = _placed(old_lines), _placed(new_lines)
    strays = Counter(new) - Counter(old)
    # What follows a shuffled list seems to belong to its last entry, though it has not moved.
    stayed = [
        (index, was, place, text)
        for index, ((was, old_text), (place, text)) in enumerate(zip(old, new, strict=True))
        if text == old_text and was != place and strays[place, text]
    ]
    left = {was for _, was, _, _ in stayed}
    for index, _, place, text in stayed:
        is_first = _HEADING.match(new_lines[index - 1]) or _HEADING.match(old_lines[index - 1])
        if not (place in left or is_first or STATUS.fullmatch(text) or _MONEY.fullmatch(text)):
            strays[place, text] -= 1
    return [text for _, text in strays.elements()]
