"""Read a table of figures from its alignment, where liteparse tears it apart or merges rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import mode

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage, TextItem

from .boxes import bottom, contains, lines_in, paragraph_of, right
from .tables import rows_of

Line = list[TextItem]
_FIGURE = re.compile(r"[-−+($€£ ]*\d\S*(?: \S{1,3})*$")
_MIN_ROWS = 3
_MAX_CELL_WORDS = 6
_MAX_ROW_GAP = 3.5  # In line heights.
_MIN_GUTTER = 0.5  # In line heights.
_FLUSH = 1.5


def _parts(item: TextItem, gap: float) -> Line:
    """Cut an item wherever its words stand more than `gap` apart."""
    words = item.words
    cuts = [at for at, (a, b) in enumerate(pairwise(words), 1) if b.x - a.x - a.width > gap]
    if not cuts:
        return [item]
    parts = []
    for start, end in pairwise([0, *cuts, len(words)]):
        part = words[start:end]
        text, width = " ".join(word.text for word in part), part[-1].x + part[-1].width - part[0].x
        parts.append(replace(item, text=text, x=part[0].x, width=width, words=part))
    return parts


def _runs(page: ParsedPage, items: Line) -> Iterator[list[Line]]:
    """Yield the stretches of lines that each consist of several short pieces."""
    run: list[Line] = []
    for line in lines_in(AnnotationRect(0, 0, page.width, page.height), items):
        is_row = len(line) > 1 and all(len(i.text.split()) <= _MAX_CELL_WORDS for i in line)
        if run and (not is_row or line[0].y - bottom(run[-1][0]) > _MAX_ROW_GAP * line[0].height):
            yield run
            run = []
        if is_row:
            run.append(line)
    yield run


def _row(line: Line, columns: list[tuple[float, float]]) -> list[LayoutCell]:
    """Return the cells of a line, or none if it does not keep to the columns."""

    def places(item: TextItem) -> list[int]:
        return [at for at, (x, end) in enumerate(columns) if item.x < end and right(item) > x]

    cells: list[Line] = [[] for _ in columns]
    for item in line:
        # Wide values of neighbouring columns come as one item.
        for part in _parts(item, 0) if len(places(item)) > 1 else [item]:
            if len(found := places(part)) != 1:
                return []
            cells[found[0]].append(part)
    blocks = [paragraph_of(cell) if cell else LayoutBlock("paragraph") for cell in cells]
    return [LayoutCell(block.text or "", block.bbox) for block in blocks]


def _is_figures(column: tuple[LayoutCell, ...]) -> bool:
    """Tell whether most cells are numbers, and some of those line up."""
    boxes = [cell.bbox for cell in column if cell.bbox and _FIGURE.match(cell.text)]
    sides = zip(*((box.x, right(box), box.x + box.width / 2) for box in boxes), strict=True)
    is_flush = any(b - a < _FLUSH for side in sides for a, b in pairwise(sorted(side)))
    return is_flush and 2 * len(boxes) >= sum(bool(cell.text) for cell in column)


def _grid(lines: list[Line], width: int) -> list[list[LayoutCell]]:
    """Return the rows, in the columns that the lines of `width` pieces show."""
    full = zip(*(line for line in lines if len(line) == width), strict=True)
    columns = [(min(item.x for item in column), max(map(right, column))) for column in full]
    rows = [_row(line, columns) for line in lines]
    if not all(rows) or not all(re.search(r"[^\W\d]", row[0].text) for row in rows[1:]):
        return []
    if not any(map(_is_figures, zip(*rows, strict=True))):
        return []
    pages = [int(row[-1].text) for row in rows if re.fullmatch(r"\d{1,4}", row[-1].text)]
    is_contents = len(pages) == len(rows) and pages == sorted(pages)
    return [] if is_contents else rows


def _letters(texts: list[str]) -> Counter[str]:
    return Counter(filter(str.isalnum, "".join(texts)))


def _holds(block: LayoutBlock, item: TextItem) -> bool:
    return contains(block.bbox, item.x + item.width / 2, item.y + item.height / 2)


def _with_table(blocks: list[LayoutBlock], lines: list[Line], items: Line) -> list[LayoutBlock]:
    if len(lines) < _MIN_ROWS:
        return blocks
    rows = _grid(lines, max(map(len, lines))) or _grid(lines, mode(map(len, lines)))
    inside = [item for line in lines for item in line] if rows else []
    torn = [b for b in blocks if b.kind != "rule" and any(_holds(b, item) for item in inside)]
    if not torn or any(block.lines or block.kind == "list_item" for block in torn):
        return blocks
    taken = set(map(id, inside))
    rest = [i for i in items if id(i) not in taken and any(_holds(block, i) for block in torn)]
    for table in (block for block in torn if block.kind == "table"):
        is_whole = len(rows_of(table)) >= len(rows) and len(torn) == 1
        if is_whole or any(_holds(table, item) for item in rest):
            return blocks
    texts = [block.text or "" for block in torn]
    texts += [cell.text for block in torn for row in rows_of(block) for cell in row]
    # No text may be lost, or come twice.
    if _letters(texts) != _letters([item.text for item in inside + rest]):
        return blocks
    table = LayoutBlock("table", rows=rows, bbox=paragraph_of(inside).bbox)
    above = [item for item in rest if item.y < inside[0].y]
    below = [item for item in rest if item.y >= inside[0].y]
    parts = [paragraph_of(above)] if above else []
    parts += [table, paragraph_of(below)] if below else [table]
    at = blocks.index(torn[0])
    return blocks[:at] + parts + [block for block in blocks[at:] if block not in torn]


def restore_tables(blocks: list[LayoutBlock], page: ParsedPage) -> list[LayoutBlock]:
    level = (item for item in page.text_items if item.text.strip() and not item.rotation)
    items = [part for item in level for part in _parts(item, _MIN_GUTTER * item.height)]
    for lines in _runs(page, items):
        blocks = _with_table(blocks, lines, items)
    return blocks
