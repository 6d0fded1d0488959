"""Part the lines that liteparse joins although their writer ended them."""

import re
from dataclasses import replace
from itertools import pairwise

from liteparse.types import LayoutBlock, TextItem

from .boxes import bottom, lines_in, paragraph_of, right

_LABEL = re.compile(r"[^\W\d][^:,]{0,30}: \S")
_EMPHASIS = re.compile(r"(?<!\\)(?:\*+|[`$])")
_FULL_LINE = 0.75
_FLUSH = 1.5
_BLANK_LINE = 0.8  # In line heights.
_MAX_PHRASE_WORDS = 6


def _text(line: list[TextItem]) -> str:
    return " ".join(item.text for item in line).strip()


def _ends(lines: list[list[TextItem]]) -> list[int]:
    """Return the number of each line that starts anew."""
    start, end = min(line[0].x for line in lines), max(right(line[-1]) for line in lines)
    is_wrapped = any(_text(line)[:1].islower() for line in lines[1:])
    found = []
    for number, (line, following) in enumerate(pairwise(lines), 1):
        text, first = _text(following), following[0]
        if not text[:1].isalnum() or text[0].islower() or first.x - start > _FLUSH:
            continue
        word = first.width * (len(text.split()[0]) + 1) / max(1, len(first.text))
        is_short = right(line[-1]) + word - start < _FULL_LINE * (end - start)
        is_apart = first.y - max(map(bottom, line)) > _BLANK_LINE * first.height
        above = _text(line)
        is_closed = above.endswith((".", "!", "?", ":")) or len(above.split()) <= _MAX_PHRASE_WORDS
        is_field = _LABEL.match(above) and _LABEL.match(text)
        if (
            is_short
            or is_field
            or (is_apart and is_closed and not is_wrapped and text[0].isupper())
        ):
            found.append(number)
    return found


def _split(block: LayoutBlock, items: list[TextItem]) -> list[LayoutBlock]:
    lines = lines_in(block.bbox, items) if block.kind in ("paragraph", "list_item") else []
    ends = _ends(lines) if len(lines) > 1 else []
    if not ends:
        return [block]
    # The block's own text is cut, from its end, to keep its emphasis and joined hyphens.
    text = block.text or ""
    parts: list[LayoutBlock] = []
    for number in reversed(ends):
        tail = [item for line in lines[number:] for item in line]
        wanted = "".join(filter(str.isalnum, _text(tail)))
        offsets = [at for at, character in enumerate(text) if character.isalnum()]
        if len(wanted) >= len(offsets):
            break
        cut = text.rfind(" ", 0, offsets[-len(wanted)])
        is_same = cut > 0 and "".join(filter(str.isalnum, text[cut:])) == wanted
        if is_same and len(_EMPHASIS.findall(text[cut:])) % 2 == 0:
            box = paragraph_of(tail).bbox
            parts.insert(0, replace(block, kind="paragraph", text=text[cut + 1 :], bbox=box))
            text, lines = text[:cut], lines[:number]
    if not parts:
        return [block]
    box = paragraph_of([item for line in lines for item in line]).bbox
    return [replace(block, text=text, bbox=box), *parts]


def split_lines(blocks: list[LayoutBlock], items: list[TextItem]) -> list[LayoutBlock]:
    return [part for block in blocks for part in _split(block, items)]
