"""Read the sheets that the converter makes of a workbook."""

import anydoc

from .markdown import escape, link
from .sheet import Sheet, Span


def read_sheets(body: bytes, kind: anydoc.Format, first_name: str = "") -> list[Sheet]:
    """`first_name` is for a workbook of one sheet, which the converter does not name."""
    sheets = []
    name = first_name or "Sheet"
    for block in anydoc.to_document(body, kind).blocks:
        if block.kind == "heading":
            name = "".join(inline.text or "" for inline in block.content or [])
        elif block.table:
            sheets.append(_sheet(name, block.table))
    return sheets


def _sheet(name: str, table: anydoc.Table) -> Sheet:
    sheet = Sheet(name)
    for number, slots in enumerate(table.grid):
        for column, slot in enumerate(slots):
            cell = slot.cell
            text = cell and " ".join(_line(block.content) for block in cell.blocks).strip()
            if cell and text:
                sheet.rows.setdefault(number, {})[column] = text
                if cell.row_span > 1 or cell.col_span > 1:
                    sheet.merges[number, column] = Span(cell.row_span, cell.col_span)
    return sheet


def _line(inlines: list[anydoc.Inline] | None) -> str:
    pieces = []
    for inline in inlines or []:
        if inline.target:
            pieces.append(link(_line(inline.content), inline.target.value))
        elif inline.kind == "line_break":
            pieces.append(" ")
        elif inline.text:
            # The dots keep the spaces at a piece's ends.
            pieces.append(escape(f".{inline.text}.")[1:-1])
    return "".join(pieces)
