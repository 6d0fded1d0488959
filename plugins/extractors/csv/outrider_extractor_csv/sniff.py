"""Tell whether text that has no label is plainly a table."""

import io
import re

from .rows import Row, likely_separators, read_rows, usual

_MIN_ROWS = 3
_EVEN_SHARE = 0.9
_FIGURE = re.compile(r"\W*\d[\d\W]*")
# A markdown table's rule, a log's milliseconds, a line of code or of JSON.
_OTHER_TEXT = re.compile(r"^[| :]*---[-| :]*$|:\d\d,\d{3}\]? |(?:[{}]|\);)$|^\s*\[.*\],?$", re.M)


def is_table(start: str, *, is_whole: bool) -> bool:
    lines = io.StringIO(start.lstrip("\ufeff"), newline=None).readlines()
    lines = lines if is_whole else lines[:-1]
    separators = likely_separators(lines)
    if not separators or _OTHER_TEXT.search("".join(lines[:_MIN_ROWS])):
        return False
    rows = [row for row in read_rows(lines, separators[0]) if row.used]
    if rows and rows[0].source.lower().startswith("sep="):
        del rows[0]
    width = usual([len(row.cells) for row in rows])
    even = [row for row in rows if len(row.cells) == width]
    if len(even) < max(_MIN_ROWS, _EVEN_SHARE * len(rows)) or sum(map(bool, even[0].cells)) < 2:
        return False
    return 2 * sum(_is_prose(row, separators[0]) for row in even) < len(even)


def _is_prose(row: Row, separator: str) -> bool:
    """In a sentence a space follows each comma, and no figure stands alone."""
    is_spaced = row.source.count(f"{separator} ") >= row.used - 1
    return is_spaced and not any(_FIGURE.fullmatch(cell) for cell in row.cells)
