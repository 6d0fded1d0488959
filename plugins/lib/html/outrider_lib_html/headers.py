"""Tell whether a table's first row names its columns, though it has only plain cells."""

import re

from selectolax.lexbor import LexborNode

_VALUE = re.compile(r"\W{0,3}\d|[A-Z]{3} ?\d|[✓✔✗✘✅❌]|(?:[Yy]es|No|no)$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"\d[\d.,]*")
_COLUMN_NAMES = frozenset(
    "action amount answer code comment comments cost count date default definition description "
    "details effect example fee function meaning name notes price purpose quantity result role "
    "status title total type unit value".split()
)
_MAX_HEADER_CHARS = 60
_ROWS_READ = 20


def opens_with_header(rows: list[list[LexborNode]]) -> bool:
    """A list of labels and values has no header, nor has a table that starts with its figures."""
    if len(rows) < 2 or len(rows[0]) < 2:
        return False
    first, *body = rows[:_ROWS_READ]
    names = [_text(cell) for cell in first]
    if not all(names[1:]):
        return False
    if _stands_out(first) and not all(map(_stands_out, body)):
        return True
    if any(cell.tag == "th" or cell.css_first("a[href]") for cell in first):
        return False
    if len(set(names)) < len(names) or not all(map(_is_name, names)):
        return False
    lines = [[_text(cell) for cell in row] for row in body if len(row) == len(first)]
    columns = list(zip(*lines, strict=True))
    if not columns or not all(map(_can_head, names, columns)):
        return False
    return len(names) > 2 or names[1].lower() in _COLUMN_NAMES or _is_one_measure(columns[1])


def _text(cell: LexborNode) -> str:
    return " ".join(cell.text().split())


def _stands_out(row: list[LexborNode]) -> bool:
    return all(_is_bold(cell) for cell in row if _text(cell))


def _is_bold(cell: LexborNode) -> bool:
    around = cell.parent.attrs.sget("class") if cell.parent else ""
    if cell.tag == "th" or "head" in f"{around} {cell.attrs.sget('class')}".lower():
        return True
    marks = cell.css('b, strong, [style*="bold"], [style*="weight:700"], [style*="weight: 700"]')
    bold = sum(len(_text(mark)) for mark in marks)
    return 2 * bold > len(_text(cell))


def _is_name(text: str) -> bool:
    return len(text) <= _MAX_HEADER_CHARS and not text.endswith((":", "："))


def _can_head(name: str, column: tuple[str, ...]) -> bool:
    if _YEAR.fullmatch(name):
        return not any(map(_YEAR.fullmatch, column))
    if _NUMBER.search(name) and _NUMBER.sub("0", name) in {_NUMBER.sub("0", v) for v in column}:
        return False
    return not _VALUE.match(name) and not (name and name in column)


def _is_one_measure(column: tuple[str, ...]) -> bool:
    """Prices under `Rent` share a unit; a product's weight and height under its brand do not."""
    units = {_NUMBER.sub("0", value) for value in column}
    return len(column) > 1 and len(units) == 1 and bool(_VALUE.match(column[0]))
