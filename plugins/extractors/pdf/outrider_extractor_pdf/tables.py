"""Undo the tables that liteparse invents, and correct where a real one starts and ends."""

import re

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, TextItem

from .boxes import bottom, lines_in, paragraph, paragraph_of, right

_CAPTION = re.compile(r"(?:Figure|Fig\.|Diagram|Chart) \d")
_MAX_CAPTION_ROWS = 3
_MIN_SENTENCE_WORDS = 5
_PROSE_LOWER_CASE = 0.6
_FULL_LINE = 0.8
_FLUSH = 1.5


def rows_of(table: LayoutBlock) -> list[list[LayoutCell]]:
    return ([table.header] if table.header else []) + (table.rows or [])


def _text(row: list[LayoutCell]) -> str:
    return " ".join(cell.text for cell in row if cell.text)


def _is_prose(table: LayoutBlock, lines: list[list[TextItem]]) -> bool:
    """The wide spaces of justified text pass for columns, but some line runs across them all."""
    cells = [cell.text for row in rows_of(table) for cell in row if cell.text]
    if not table.bbox or sum(text[0].islower() for text in cells) < _PROSE_LOWER_CASE * len(cells):
        return False
    full = _FULL_LINE * table.bbox.width
    is_justified = all(right(table.bbox) - right(line[-1]) < _FLUSH for line in lines[:-1])
    inner = (item for line in (lines if is_justified else lines[1:]) for item in line)
    return any(i.width > full and len(i.text.split()) >= _MIN_SENTENCE_WORDS for i in inner)


def _is_cut_text(table: LayoutBlock, lines: list[list[TextItem]]) -> bool:
    """Tell whether half the lines are unbroken sentences, which the columns merely cut up."""
    full = _FULL_LINE * (table.bbox.width if table.bbox else 0)

    def is_sentence(item: TextItem) -> bool:
        words = item.text.split()
        plain = sum(word.isalpha() and word.islower() for word in words)
        return item.width > full and plain >= max(_MIN_SENTENCE_WORDS, len(words) / 2)

    sentences = sum(len(line) == 1 and is_sentence(line[0]) for line in lines)
    return sentences > max(1, len(lines) / 2)


def _paragraphs(lines: list[list[TextItem]]) -> list[LayoutBlock]:
    """A short line ends a paragraph."""
    start, end = min(line[0].x for line in lines), max(right(line[-1]) for line in lines)
    groups: list[list[TextItem]] = [[]]
    for line in lines:
        groups[-1] += line
        if right(line[-1]) - start < _FULL_LINE * (end - start):
            groups.append([])
    return [paragraph_of(group) for group in groups if group]


def _is_figure(rows: list[list[LayoutCell]]) -> bool:
    """A caption beside a chart's labels, or two rows of numbers that nothing names."""
    cells = [cell.text for row in rows for cell in row]
    if len(rows) <= _MAX_CAPTION_ROWS and any(_CAPTION.match(text) for text in cells):
        return True
    return len(rows) <= 2 and all(re.fullmatch(r"\d{0,3}%?", text) for text in cells)


def _is_sentence(row: list[LayoutCell], line: list[TextItem]) -> bool:
    """Tell whether a first row is really the last line of the paragraph above."""
    words = _text(row).split()
    if len(line) > 1 or words != line[0].text.split() or len(words) < _MIN_SENTENCE_WORDS:
        return False
    return words[0].islower() or words[-1].endswith((".", ":"))


def _last_row(table: LayoutBlock, block: LayoutBlock, items: list[TextItem]) -> list[LayoutCell]:
    """Return `block` as a row, if it is one line that stands in the columns of the table."""
    if block.kind != "paragraph" or not block.bbox or not table.bbox:
        return []
    if not -1 < block.bbox.y - bottom(table.bbox) < block.bbox.height:
        return []
    lines = lines_in(block.bbox, items)
    above = rows_of(table)[-1]
    if len(lines) != 1 or len(lines[0]) != len(above):
        return []
    for item, cell in zip(lines[0], above, strict=True):
        if not cell.bbox or item.x > right(cell.bbox) or right(item) < cell.bbox.x:
            return []
    return [LayoutCell(i.text, AnnotationRect(i.x, i.y, i.width, i.height)) for i in lines[0]]


def _checked(table: LayoutBlock, items: list[TextItem]) -> list[LayoutBlock]:
    rows, lines = rows_of(table), lines_in(table.bbox, items)
    is_frame = all(sum(bool(cell.text) for cell in row) <= 1 for row in rows)
    if not is_frame and (_is_prose(table, lines) or _is_cut_text(table, lines)):
        return _paragraphs(lines)
    if is_frame or _is_figure(rows):
        return [paragraph(_text(row), table.bbox) for row in rows]
    if len(rows) > 2 and lines and _is_sentence(rows[0], lines[0]):
        table.header, table.rows = None, rows[1:]
        table.bbox = paragraph_of([item for line in lines[1:] or lines for item in line]).bbox
        return [paragraph_of(lines[0]), table]
    return [table]


def correct_tables(blocks: list[LayoutBlock], items: list[TextItem]) -> list[LayoutBlock]:
    found: list[LayoutBlock] = []
    for block in blocks:
        if block.kind == "table":
            found += _checked(block, items)
        elif found and found[-1].kind == "table" and (row := _last_row(found[-1], block, items)):
            found[-1].rows = [*(found[-1].rows or []), row]
        else:
            found.append(block)
    return found
