"""Find the line numbers in the margins of a manuscript, a bill or a transcript."""

from dataclasses import replace
from itertools import pairwise

from liteparse.types import ParsedPage, TextItem

from .boxes import right

_MIN_NUMBERS = 5
_MAX_MARGIN = 0.22
_STEPS = (1, 5)
_PROSE_WORDS = 6
_PROSE_SHARE = 0.7


def _edge(items: list[TextItem], width: float, run_on: int) -> float:
    """Return where the text starts, if only a count of its lines stands to the left; else 0."""
    words = [item for item in items if not item.text.strip().isdecimal()]
    start = min((item.x for item in words), default=0)
    numbers = sorted((item for item in items if right(item) < start), key=lambda item: item.y)
    if len(numbers) < _MIN_NUMBERS or max(map(right, numbers)) > _MAX_MARGIN * width:
        return 0
    steps = [float(b.text) - float(a.text) for a, b in pairwise(numbers)]
    if not any(steps.count(step) >= len(steps) - 1 for step in _STEPS):
        return 0
    # A table or a list counts its rows too, but sentences do not run on from one to the next.
    beside = [item for item in words if numbers[0].y - item.height < item.y <= numbers[-1].y + 1]
    prose = [item for item in beside if len(item.text.split()) >= _PROSE_WORDS]
    if _characters(prose) < _characters(beside) * _PROSE_SHARE or run_on < len(numbers) / 4:
        return 0
    return (max(map(right, numbers)) + start) / 2


def _characters(items: list[TextItem]) -> int:
    return sum(len(item.text) for item in items)


def numbered_margins(page: ParsedPage) -> tuple[float, float]:
    """Return the shares of the page's width, left and right, that hold only line numbers."""
    items = [item for item in page.text_items if item.text.strip() and not item.rotation]
    if sum(item.text.strip().isdecimal() for item in items) < _MIN_NUMBERS:
        return 0, 0
    start = min((item.x for item in items if not item.text.strip().isdecimal()), default=0)
    run_on = sum(item.text[0].islower() and item.x < start + item.height for item in items)
    mirrored = [replace(item, x=page.width - right(item)) for item in items]
    left, other = (
        round(_edge(side, page.width, run_on) / page.width, 3) for side in (items, mirrored)
    )
    return left, other
