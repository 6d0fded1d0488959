"""Lines into rows, and the separator that they were written with."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

# The rarer in ordinary text, the earlier: that one wins a tie.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 500
# A cell that seems longer comes from a quote that was never closed.
MAX_CELL_CHARS = 500_000
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_NUMBER = re.compile(r"[-+]?\d[\d.]*(?:,\d+)?")


@dataclass(frozen=True)
class Row:
    cells: list[str]
    line: int
    """Where it starts, from 1."""
    source: str
    used: int
    """The number of cells up to the last that is not empty."""
    has_stray_quote: bool = False


def read_rows(lines: list[str], separator: str | None, start: int = 0) -> Iterator[Row]:
    """Read `lines`, which have their ends. Without a separator there is one column."""
    csv.field_size_limit(MAX_CELL_CHARS)
    delimiter = separator or "\0"
    while start < len(lines):
        first = start
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                end = first + reader.line_num
                yield _row(cells, start, "".join(lines[start:end]))
                start = end
        except csv.Error:
            # One bad quote must not swallow the rows after it.
            cells = _split_alone(lines[start].rstrip("\n"), delimiter)
            yield _row(cells, start, lines[start], has_stray_quote='"' in lines[start])
            start += 1


def _row(cells: list[str], index: int, source: str, *, has_stray_quote: bool = False) -> Row:
    cells = [cell.strip() for cell in cells]
    used = len(cells)
    while used and not cells[used - 1]:
        used -= 1
    return Row(cells, index + 1, source, used, has_stray_quote)


def _split_alone(line: str, delimiter: str) -> list[str]:
    """Split one line, taking for text each quote that does not enclose a whole cell."""
    mark = re.escape(delimiter)
    cell = rf'(?:^|{mark})(?: *"((?:[^"\\]|""|\\.)*+)" *(?={mark}|$)|([^{mark}]*))'
    # The space keeps an empty first cell from being passed over.
    return [quoted.replace('""', '"') or bare for quoted, bare in re.findall(cell, f" {line}")]


def usual(counts: list[int]) -> int:
    """Return the most frequent of `counts`, the larger in a tie."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)


def likely_separators(lines: list[str]) -> list[str]:
    """Return those that fit best: none for one column, and several if the file leaves it open."""
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(fits.values())
    return [separator for separator, fit in fits.items() if fit == best and fit > 0]


def _fit(lines: list[str], separator: str) -> float:
    """Return the number of lines that the separator divides evenly; uneven ones count half."""
    rows = [row for row in read_rows(lines[:_SAMPLE_ROWS], separator) if row.cells]
    divided = [index for index, row in enumerate(rows) if _is_divided(row, separator)]
    if not divided or _is_one_column(rows, divided):
        return 0
    width = usual([len(rows[index].cells) for index in divided])
    fit = 0.0
    for row in (rows[index] for index in divided):
        # With the right separator, quotes enclose cells and do not stay in them as written.
        splits_quotes = any('"' in cell and cell in row.source for cell in row.cells)
        is_even = len(row.cells) == width and not (splits_quotes or row.has_stray_quote)
        fit += max(row.source.count("\n"), 1) * (1 if is_even else 0.5)
    return fit


def _is_divided(row: Row, separator: str) -> bool:
    if len(row.cells) < 2:
        return False
    if separator != "," or "," in _DECIMAL_COMMA.sub("", row.source):
        return True
    return not any(other in row.source for other in _SEPARATORS if other != ",")


def _is_one_column(rows: list[Row], divided: list[int]) -> bool:
    """Say whether the rows that hold the separator only do so as text or as a decimal comma."""
    if divided[0] == 0 and len(divided) > 1:
        return False
    if len(divided) == 1:
        return len(rows) > (2 if divided[0] == 0 else 1)
    if all(_NUMBER.fullmatch(row.source.strip()) for row in rows[divided[0] :]):
        return True
    is_scattered = len(divided) * 2 <= divided[-1] - divided[0] + 1
    return is_scattered or len(divided) * 4 < len(rows)
