"""Remove running headers, footers and page numbers.

liteparse's own removal ignores digits, so it also takes each invoice's number and total.
"""

import re
from collections import Counter

from liteparse.types import LayoutBlock, ParsedPage

from .boxes import bottom

_EDGE = 0.12
_MIN_PAGES = 3
# Printed page numbers lag behind by the length of the front matter.
_MAX_LAG = 60
_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")
_ROMAN = re.compile(r"^[ivx]{1,6}\b|\b[ivx]{1,6}$")
_SAME_HEIGHT = 6


def _keys(block: LayoutBlock, page: ParsedPage) -> set[str]:
    """Return what a block would share with its repeats on other pages."""
    box, text = block.bbox, block.text
    if not box or not text or block.kind == "list_item":
        return set()
    if bottom(box) > _EDGE * page.height and box.y < (1 - _EDGE) * page.height:
        return set()
    forms = {text, _ROMAN.sub("\0", text) if block.kind != "heading" else text}
    for number in _NUMBER.finditer(text):
        lag = page.page_num - int(number[0])
        if number[0] == text or (0 <= lag <= _MAX_LAG and block.kind != "heading"):
            forms.add(f"{text[: number.start()]}\0{lag}\0{text[number.end() :]}")
    return {f"{round(box.y / _SAME_HEIGHT)} {form}" for form in forms}


def remove_running_lines(pages: list[ParsedPage]) -> None:
    """Keep the first of each, unless it is only a page number."""
    counts = Counter(
        key
        for page in pages
        for key in {key for block in page.blocks or [] for key in _keys(block, page)}
    )
    seen: set[str] = set()
    for page in pages:
        kept = []
        for block in page.blocks or []:
            enough = max(_MIN_PAGES, len(pages) / 2 if block.kind == "heading" else 0)
            running = {key for key in _keys(block, page) if counts[key] >= enough}
            if not running or not (running & seen or (block.text or "").isdecimal()):
                kept.append(block)
            seen |= running
        page.blocks = kept
