"""liteparse may cut across two columns where both have a gap. Read each one to its end."""

from liteparse.types import LayoutBlock, ParsedPage

from .bidi import is_right_to_left
from .boxes import bottom, lines_in, paragraph_of, right

_MIN_PROSE_WORDS = 25
_MIN_LINES, _MIN_LINE_WORDS, _MIN_GUTTER = 2, 5, 8.0
_SAME_WIDTH = 0.1
# Headers and footers stand this near the top or the bottom, and belong to no column.
_EDGE = 0.07


def _side(block: LayoutBlock, page: ParsedPage) -> int:
    """Return -1 for the left half, 1 for the right, and 0 for neither."""
    box, middle = block.bbox, page.width / 2
    if not box or bottom(box) < _EDGE * page.height or box.y > (1 - _EDGE) * page.height:
        return 0
    slack = page.width / 50
    if right(box) < middle + slack and box.x < middle - slack:
        return -1
    return 1 if box.x > middle - slack else 0


def _prose_width(blocks: list[LayoutBlock]) -> float:
    prose = (block for block in blocks if len((block.text or "").split()) >= _MIN_PROSE_WORDS)
    return max((block.bbox.width for block in prose if block.bbox), default=0)


def _ordered(run: list[LayoutBlock], page: ParsedPage) -> list[LayoutBlock]:
    first, second = ([block for block in run if _side(block, page) == side] for side in (-1, 1))
    widths = _prose_width(first), _prose_width(second)
    if min(widths) <= (1 - _SAME_WIDTH) * max(widths):
        return run
    text = "".join(block.text or "" for block in run)
    return second + first if is_right_to_left(text) else first + second


def _split(block: LayoutBlock, page: ParsedPage) -> list[LayoutBlock]:
    """Part a paragraph that was read straight across the gutter."""
    if block.kind != "paragraph" or _side(block, page):
        return [block]
    lines, middle = lines_in(block.bbox, page.text_items), page.width / 2
    items = [item for line in lines for item in line]
    first = [item for item in items if item.x + item.width / 2 < middle]
    second = [item for item in items if item.x + item.width / 2 >= middle]
    for side in (first, second):
        if sum(len(item.text.split()) >= _MIN_LINE_WORDS for item in side) < _MIN_LINES:
            return [block]
    gutter = min(item.x for item in second) - max(map(right, first))
    # Other blocks may lie within the box, and their text must not come twice.
    has_more = sum(len(item.text) for item in items) > 1.05 * len(block.text or "")
    if gutter < _MIN_GUTTER or has_more:
        return [block]
    return [paragraph_of(first), paragraph_of(second)]


def in_column_order(blocks: list[LayoutBlock], page: ParsedPage) -> list[LayoutBlock]:
    ordered: list[LayoutBlock] = []
    run: list[LayoutBlock] = []
    for block in (part for whole in blocks for part in _split(whole, page)):
        if _side(block, page):
            run.append(block)
        elif block.kind != "rule":
            ordered += [*_ordered(run, page), block]
            run = []
    return ordered + _ordered(run, page)
