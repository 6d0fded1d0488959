"""Join the stacked header rows of a document's tables, whose merges markdown cannot show."""

import re

import anydoc

from outrider_lib_core.evidence import plain

from .markdown import is_number, is_period

_TABLE = re.compile(r"^(\|.*\|)\n(\|(?: --- \|)+)((?:\n\|.*\|)+)$", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_MAX_HEADER_ROWS = 4

Cells = list[str]
Widths = list[int]
"""For each column, how many columns the cell that starts there spans."""


def with_joined_headers(markdown: str, body: bytes, kind: anydoc.Format) -> str:
    # A merge leaves an empty cell, and without one the document need not be read again.
    if all(all(_cells(match[1])) for match in _TABLE.finditer(markdown)):
        return markdown
    tables: dict[tuple[str, ...], list[list[Widths]]] = {}
    for block in anydoc.to_document(body, kind).blocks:
        if block.table and block.table.grid:
            top = block.table.grid[:_MAX_HEADER_ROWS]
            widths = [[slot.cell.col_span if slot.cell else 0 for slot in row] for row in top]
            tables.setdefault(_key([_text(slot.cell) for slot in top[0]]), []).append(widths)

    def join(match: re.Match[str]) -> str:
        header, lines = _cells(match[1]), match[3].split("\n")[1:]
        found = tables.get(_key([plain(cell.replace("<br>", " ")) for cell in header]))
        height = 0
        for widths, line in zip(found.pop(0) if found else [], lines[:-1], strict=False):
            below = _cells(line)
            if not _has_groups(header, widths, below):
                break
            header = _joined(header, widths, below)
            height += 1
        top = f"| {' | '.join(header)} |"
        return "\n".join([top, match[2], *lines[height:]]) if height else match[0]

    return _TABLE.sub(join, markdown)


def _cells(line: str) -> Cells:
    return [cell.strip() for cell in _BAR.split(line)[1:-1]]


def _text(cell: anydoc.Cell | None) -> str:
    return "".join(_words(block.content) for block in cell.blocks) if cell else ""


def _words(inlines: list[anydoc.Inline] | None) -> str:
    return "".join(inline.text or _words(inline.content) for inline in inlines or [])


def _key(cells: Cells) -> tuple[str, ...]:
    """What a row has in common in the markdown and in the document."""
    return tuple("".join(filter(str.isalpha, cell)) for cell in cells if cell)


def _has_groups(header: Cells, widths: Widths, below: Cells) -> bool:
    """Tell whether the row below only divides merged headers, and so holds no data."""
    if not len(header) == len(widths) == len(below) or widths[0] == len(header):
        return False
    if any(is_number(text) and not is_period(text) for text in (c.strip("*") for c in below)):
        return False
    named = [(column, width) for column, width in enumerate(widths) if header[column]]
    groups = [below[column : column + width] for column, width in named if width > 1]
    has_data = any(below[column] for column, width in named if width == 1)
    return not has_data and any(all(group) for group in groups)


def _joined(header: Cells, widths: Widths, below: Cells) -> Cells:
    spread = list(header)
    for column, width in enumerate(widths):
        for other in range(column + 1, min(column + width, len(header))):
            spread[other] = header[column]
    return [f"{upper} {lower}".strip() for upper, lower in zip(spread, below, strict=True)]
