"""Tell the pages whose words only OCR can read."""

import re
from typing import Any

from liteparse.types import ParsedPage
from pypdfium2 import raw

# Stamps and page numbers stand this near the top or the bottom.
_EDGE = 0.1
_MAX_STAMP_CHARS = 40
_SCAN_COVER, _COVER_WITHOUT_TEXT = 0.7, 0.25
_MIN_OUTLINE_SEGMENTS = 1500
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_GARBAGE_SHARE = 0.4


def is_garbage(parsed: ParsedPage, characters: str) -> bool:
    """Tell whether the page's fonts fail to say which letters they draw."""
    drawn = len("".join(characters.split()))
    text = "".join("".join(item.text for item in parsed.text_items).split())
    readable = len(_UNMAPPED.sub("", text))
    is_unmapped = len(_UNMAPPED.findall(characters)) > _GARBAGE_SHARE * drawn
    return drawn > _MAX_STAMP_CHARS and is_unmapped and readable < (1 - _GARBAGE_SHARE) * drawn


def is_scan(parsed: ParsedPage, page: Any) -> bool:
    """Tell whether pictures or outlines fill a page that has next to no text."""
    body = (i for i in parsed.text_items if _EDGE < i.y / max(parsed.height, 1) < 1 - _EDGE)
    characters = sum(len(item.text.strip()) for item in body)
    if characters > _MAX_STAMP_CHARS:
        return False
    area, segments = 0.0, 0
    for part in page.get_objects():
        if part.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(part)
        elif part.type == raw.FPDF_PAGEOBJ_IMAGE:
            area += _area(part)
    cover = area / max(parsed.width * parsed.height, 1)
    if characters:
        return cover >= _SCAN_COVER
    return cover >= _COVER_WITHOUT_TEXT or segments >= _MIN_OUTLINE_SEGMENTS


def _area(image: Any) -> float:
    """An image is a unit square, scaled by its own matrix and by those of the forms around it."""
    area, part = 1.0, image
    while part is not None:
        matrix = part.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        part = part.container
    return area
