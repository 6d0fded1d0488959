"""Positions on a page, in points from its top left corner."""

import re
from collections.abc import Iterable

from liteparse.types import AnnotationRect, LayoutBlock, TextItem

Box = AnnotationRect | TextItem
_SLACK = 2.0


def contains(box: Box | None, x: float, y: float) -> bool:
    if box is None:
        return False
    return (
        -_SLACK <= x - box.x <= box.width + _SLACK and -_SLACK <= y - box.y <= box.height + _SLACK
    )


def right(box: Box) -> float:
    return box.x + box.width


def bottom(box: Box) -> float:
    return box.y + box.height


def lines_in(box: Box | None, items: Iterable[TextItem]) -> list[list[TextItem]]:
    """Return the text whose middle is in `box`, line by line and from left to right."""
    inside = [i for i in items if contains(box, i.x + i.width / 2, i.y + i.height / 2)]
    lines: list[list[TextItem]] = []
    for item in sorted(inside, key=lambda item: item.y):
        if lines and item.y - lines[-1][0].y < item.height / 2:
            lines[-1].append(item)
        else:
            lines.append([item])
    return [sorted(line, key=lambda item: item.x) for line in lines]


def paragraph(text: str, box: AnnotationRect | None) -> LayoutBlock:
    return LayoutBlock("paragraph", re.sub(r"[*`]|_(?!\{)", r"\\\g<0>", text), bbox=box)


def paragraph_of(items: list[TextItem]) -> LayoutBlock:
    x, y = min(item.x for item in items), min(item.y for item in items)
    box = AnnotationRect(x, y, max(map(right, items)) - x, max(map(bottom, items)) - y)
    return paragraph(" ".join(item.text for item in items), box)
