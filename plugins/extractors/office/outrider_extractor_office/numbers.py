"""Show a workbook's numbers in their formats, by having the converter read a sheet of them."""

import io
import zipfile
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from lxml import etree  # type: ignore[import-untyped]

from .grid import read_sheets
from .package import Element
from .signs import signed

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PER_ROW = 50
# The converter needs about 3 kB for each cell.
_PER_SHEET = 20_000


class Number(NamedTuple):
    value: str
    style: str


def formatted(numbers: Sequence[Number], styles: Element, *, is_1904: bool) -> dict[Number, str]:
    for entry in styles.iter("{*}numFmt"):
        entry.set("formatCode", signed(entry.get("formatCode", "")))
    styles_part = etree.tostring(styles, encoding="unicode")
    shown: dict[Number, str] = {}
    for start in range(0, len(numbers), _PER_SHEET):
        shown |= _convert(numbers[start : start + _PER_SHEET], styles_part, is_1904=is_1904)
    return shown


def _convert(numbers: Sequence[Number], styles: str, *, is_1904: bool) -> dict[Number, str]:
    cells = [f'<c s="{escape(style)}"><v>{escape(value)}</v></c>' for value, style in numbers]
    # Each row starts with a filled cell, so that the converter trims none.
    rows = "".join(
        f"<row><c><v>0</v></c>{''.join(cells[start : start + _PER_ROW])}</row>"
        for start in range(0, len(cells), _PER_ROW)
    )
    parts = {
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}">'
        f'<workbookPr date1904="{is_1904:d}"/>'
        '<sheets><sheet name="a" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": styles,
        "xl/sheet.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData></worksheet>',
    }
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as package:
        for name, text in parts.items():
            package.writestr(name, text)
    shown = read_sheets(workbook.getvalue(), "xlsx")[0].rows
    return {
        number: shown[index // _PER_ROW].get(index % _PER_ROW + 1, "")
        for index, number in enumerate(numbers)
    }


def _relations(**targets: str) -> str:
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{entries}</Relationships>'
