"""Part a heading from the paragraph with which liteparse has run it together."""

from liteparse.types import LayoutBlock, TextItem

from .boxes import lines_in, paragraph_of

_HEADING_SIZE, _TITLE_SIZE = 1.3, 1.8
_MIN_HEADING_CHARS = 4


def _size(line: list[TextItem]) -> float:
    return max(line, key=lambda item: len(item.text)).height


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
    heading.kind, heading.level = "heading", 1 if ratio >= _TITLE_SIZE else 2
    block.text = text.removeprefix(f"{title} ")
    return [heading, block]


def split_headings(blocks: list[LayoutBlock], items: list[TextItem]) -> list[LayoutBlock]:
    return [part for block in blocks for part in _split(block, items)]
