"""Put a page's lines into the order in which they are read."""

from dataclasses import dataclass
from statistics import median

# The cells of a table are shorter than the lines of a column, and are read across.
_COLUMN_LINE_CHARS = 22
_MIN_COLUMN_LINES = 3
_MAX_CANDIDATES = 12


@dataclass(slots=True)
class Line:
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


def _gutter(lines: list[Line]) -> float | None:
    """Find where a second column starts: many lines begin there, and few cross."""
    starts: dict[int, list[float]] = {}
    for line in lines:
        if len(line.text) >= _COLUMN_LINE_CHARS:
            starts.setdefault(round(line.left / 4), []).append(line.left)
    for lefts in sorted(starts.values(), key=len, reverse=True)[:_MAX_CANDIDATES]:
        x = min(lefts) - 2
        left = [line for line in lines if line.right <= x]
        right = [line for line in lines if line.left >= x]
        fewer = min(len(left), len(right))
        crossing = len(lines) - len(left) - len(right)
        if fewer >= _MIN_COLUMN_LINES and crossing < 2 * fewer:
            if all(
                median(len(n.text) for n in side) >= _COLUMN_LINE_CHARS for side in (left, right)
            ):
                return x
    return None


def _across(lines: list[Line]) -> list[Line]:
    """Join the runs that stand on one line."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -line.y):
        if rows and rows[-1][0].y - line.y < 0.5 * max(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    joined = []
    for row in rows:
        first, *rest = sorted(row, key=lambda line: line.left)
        for run in rest:
            is_cell = run.left - first.right > first.size and len(first.text) > 3
            first.text += f" | {run.text}" if is_cell or "|" in first.text else f" {run.text}"
            first.right, first.bold = run.right, first.bold and run.bold
        joined.append(first)
    return joined


def reading_order(lines: list[Line]) -> list[Line]:
    x = _gutter(lines)
    if x is None:
        return _across(lines)
    ordered: list[Line] = []
    left: list[Line] = []
    right: list[Line] = []
    # A line across the gutter, such as a title, ends the columns above it.
    for line in sorted(lines, key=lambda line: -line.y):
        if line.left < x < line.right:
            ordered += [*reading_order(left), *reading_order(right), line]
            left, right = [], []
        else:
            (left if line.right <= x else right).append(line)
    return [*ordered, *reading_order(left), *reading_order(right)]
