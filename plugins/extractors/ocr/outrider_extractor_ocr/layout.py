"""Put the lines of a page in reading order: columns of prose, and in each its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

# Lengths are in line heights.
_WORD_GAP = 0.3
_PROSE_WIDTH = 7
_MIN_PROSE_LINES = 3
_LIST_MARKER = re.compile(r"[•·●▪*–-]|\(?\w{1,2}[.)]")


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    top: float
    width: float
    height: float
    score: float = 1.0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    @property
    def is_prose(self) -> bool:
        return self.width > _PROSE_WIDTH * self.height


Row = list[Line]


def _is_mostly_prose(lines: Sequence[Line]) -> bool:
    return 2 * sum(line.width for line in lines if line.is_prose) > sum(x.width for x in lines)


def _flows(lines: Sequence[Line]) -> bool:
    """Sentences run on from line to line, as the cells of a table do not."""
    starts = [line.text[0] for line in lines if line.is_prose]
    run_on = sum(letter.isalpha() and not letter.isupper() for letter in starts)
    return len(starts) >= _MIN_PROSE_LINES and 3 * run_on >= len(starts)


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    if not (_is_mostly_prose(left) and _is_mostly_prose(right)):
        return False
    side_by_side = left[0].top < right[-1].middle and right[0].top < left[-1].middle
    return side_by_side and (_flows(left) or _flows(right))


def _split(lines: list[Line]) -> list[list[Line]]:
    """Cut at the longest gutter: into what is above it, to its left and right, and below it."""
    best: list[list[Line]] = []
    longest = 0
    # A box is a little wider than its text, so boxes may touch across a narrow gutter.
    for gutter in sorted({round(line.left + line.height / 2) for line in lines if line.is_prose}):
        start = 0
        for crosses, group in groupby(lines, lambda x: x.left + x.height < gutter < x.right):  # noqa: B023
            run = list(group)
            if not crosses and len(run) > longest:
                left = [line for line in run if line.right <= gutter]
                right = [line for line in run if line.right > gutter]
                if _are_columns(left, right):
                    best = [lines[:start], left, right, lines[start + len(run) :]]
                    longest = len(run)
            start += len(run)
    return best


def columns(lines: Sequence[Line]) -> list[list[Line]]:
    """Return the parts of a page in reading order, each from top to bottom."""
    ordered = sorted(lines, key=lambda line: line.middle)
    if parts := _split(ordered):
        return [column for part in parts for column in columns(part)]
    return [ordered] if ordered else []


def _cells(row: Row) -> Row:
    cells: Row = []
    for line in sorted(row, key=lambda line: line.left):
        last = cells[-1] if cells else None
        if last and (
            line.left - last.right < _WORD_GAP * line.height or _LIST_MARKER.fullmatch(last.text)
        ):
            width = max(line.right, last.right) - last.left
            cells[-1] = replace(line, text=f"{last.text} {line.text}", left=last.left, width=width)
        else:
            cells.append(line)
    return cells


def rows(column: Sequence[Line]) -> list[Row]:
    found: list[Row] = []
    for line in column:
        first = found[-1][0] if found else None
        if first and line.middle - first.middle < min(line.height, first.height) / 2:
            found[-1].append(line)
        else:
            found.append([line])
    return [_cells(row) for row in found]
