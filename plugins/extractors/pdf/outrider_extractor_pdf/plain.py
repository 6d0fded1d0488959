"""On some pages liteparse loses many words. Those are read as PDFium's plain text."""

import re
import unicodedata
from typing import Any

from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage

from .boxes import bottom, paragraph
from .tables import rows_of

_WORD = re.compile(r"[a-z\u00df-\u052f]{4,}")
_MIN_LOST_WORDS = 10
_MAX_LOST_SHARE = 0.15
_ITEM = re.compile(r"[•◦▪●\uf0b7]|\d{1,2}[.)] ")
_FULL_LINE = 0.7
_WHOLE = 0.9
_CLEARANCE = 1.0


def _has_lost_words(parsed: ParsedPage, text: str) -> bool:
    kept = "".join("".join(item.text for item in parsed.text_items).split())
    kept, text = (unicodedata.normalize("NFKC", each).lower() for each in (kept, text))
    words = set(_WORD.findall(text))
    lost = sum(word not in kept for word in words - set(_WORD.findall(parsed.text.lower())))
    return lost >= max(_MIN_LOST_WORDS, _MAX_LOST_SHARE * len(words))


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _paragraphs(text: str) -> list[str]:
    lines = [line.strip() for line in re.sub("[\x02\ufffe]", "", text).splitlines()]
    full = _FULL_LINE * max(map(len, lines), default=0)
    paragraphs: list[str] = []
    is_open = False
    for line in lines:
        if is_open and not _ITEM.match(line):
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line)
        is_open = len(line) > full
    return paragraphs


def _plain_blocks(parsed: ParsedPage, text_page: Any) -> list[LayoutBlock]:
    """Read the page in bands, between those of its headings and tables that are whole."""
    if text_page.page.get_rotation():
        whole = AnnotationRect(0, 0, parsed.width, parsed.height)
        return [paragraph(text, whole) for text in _paragraphs(text_page.get_text_bounded())]
    left, low, right, high = text_page.page.get_bbox()

    def band(top: float, end: float, x: float = 0, width: float = right - left) -> str:
        edges = left + x, high - end, left + x + width, high - top
        return str(text_page.get_text_bounded(*edges, "replace"))

    def paragraphs(top: float, end: float) -> list[LayoutBlock]:
        box = AnnotationRect(0, top, parsed.width, end - top)
        return [paragraph(text, box) for text in _paragraphs(band(top, end))]

    blocks: list[LayoutBlock] = []
    top = 0.0
    for block in parsed.blocks or []:
        box = block.bbox
        if block.kind not in ("heading", "table") or not box or box.y < top:
            continue
        for cell in (cell for row in rows_of(block) for cell in row):
            if area := cell.bbox:
                cell.text = " ".join(band(area.y, bottom(area), area.x, area.width).split())
        text = block.text or "".join(cell.text for row in rows_of(block) for cell in row)
        drawn = _key(band(box.y, bottom(box)))
        if drawn and len(_key(text)) >= _WHOLE * len(drawn):
            blocks += [*paragraphs(top, box.y - _CLEARANCE), block]
            top = bottom(box) + _CLEARANCE
    return blocks + paragraphs(top, high - low)


def complete_blocks(parsed: ParsedPage, text_page: Any, text: str) -> list[LayoutBlock]:
    """Return liteparse's blocks, unless they lack much of what stands on the page."""
    # The second look leaves out text beyond the page's edges, as liteparse rightly does.
    if _has_lost_words(parsed, text) and _has_lost_words(parsed, text_page.get_text_bounded()):
        return _plain_blocks(parsed, text_page)
    return parsed.blocks or []
