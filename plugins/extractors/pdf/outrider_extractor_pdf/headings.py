"""Part a heading from the paragraph with which liteparse has run it together.

A line whose sentence runs on is no heading, however tall its letters.
"""

from itertools import pairwise

from liteparse.types import LayoutBlock, TextItem

from .boxes import lines_in, paragraph_of

_HEADING_SIZE, _TITLE_SIZE = 1.3, 1.8
_MIN_HEADING_CHARS = 4
_MIN_SENTENCE_WORDS = 10


def _size(line: list[TextItem]) -> float:
    return max(line, key=lambda item: len(item.text)).height


def _font_size(line: list[TextItem]) -> float:
    return max(line, key=lambda item: len(item.text)).font_size or 0


def _runs_on(line: str, following: str) -> bool:
    is_long = len(line.split()) >= _MIN_SENTENCE_WORDS
    return is_long and following.lstrip("*`")[:1].islower()


def _split(block: LayoutBlock, items: list[TextItem]) -> list[LayoutBlock]:
    lines = lines_in(block.bbox, items) if block.kind == "paragraph" else []
    if len(lines) < 3:
        return [block]
    ratio = _size(lines[0]) / max(1, *map(_size, lines[1:]))
    heading = paragraph_of(lines[0])
    title, text = heading.text or "", block.text or ""
    is_words = sum(map(str.isalpha, title)) >= _MIN_HEADING_CHARS and not title[0].islower()
    if ratio < _HEADING_SIZE or not is_words or not text.startswith(f"{title} "):
        return [block]
    # One tall sign makes a line high. A size of 1 says nothing: such text is scaled.
    is_body_size = 1 < _font_size(lines[0]) <= max(map(_font_size, lines[1:]))
    if is_body_size or _runs_on(title, text.removeprefix(f"{title} ")):
        return [block]
    heading.kind, heading.level = "heading", 1 if ratio >= _TITLE_SIZE else 2
    block.text = text.removeprefix(f"{title} ")
    return [heading, block]


def correct_headings(blocks: list[LayoutBlock], items: list[TextItem]) -> list[LayoutBlock]:
    for block, following in pairwise(blocks):
        is_before_text = block.kind == "heading" and following.kind == "paragraph"
        if is_before_text and _runs_on(block.text or "", following.text or ""):
            block.kind = "paragraph"
    return [part for block in blocks for part in _split(block, items)]
