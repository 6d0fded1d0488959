"""Find superscripts, subscripts, struck text and links among a page's characters."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import quote, urljoin

from pypdfium2 import raw

CONTEXT_CHARS = 32
_MAX_SCRIPT_CHARS = 24
# In relation to the size of the text beside it.
_SCRIPT_SIZE = 0.86
_MIN_RISE, _MIN_DROP, _MAX_SHIFT, _MAX_GAP = 0.18, 0.08, 0.7, 1.6
# Only what stands beside a digit can change a number.
_CANDIDATE = re.compile(r"[-−–+(\[]?\d|(?<=\d)\S|(?<=\d\s)\S|(?<=\d\r\n)\S")
_LINK_SCHEMES = ("http://", "https://", "mailto:")
_LINK_PADDING, _LINK_REACH = 2.0, 12.0
_SCALE = 10
STRUCK = "del"
# A stroke through text: its height above the baseline and its overhang, in sizes of that text.
_MIN_STRIKE, _MAX_STRIKE, _MAX_OVERHANG = 0.15, 0.5, 0.4
_MAX_STROKE_HEIGHT, _MIN_STROKE_WIDTH = 2.5, 4.0
# Bounds the time spent on a drawing.
_MAX_STROKES = 300


@dataclass(frozen=True)
class Span:
    text: str
    before: str
    after: str
    x: float
    y: float
    tag: str = ""
    url: str = ""


@dataclass(frozen=True)
class Letter:
    text: str
    left: float
    right: float
    y: float
    height: float


@dataclass(frozen=True)
class _Glyph:
    x: float
    baseline: float
    size: float


class Characters:
    """A page's text, in which an offset is PDFium's index of that character."""

    def __init__(self, page: Any, text_page: Any) -> None:
        self._page, self._text_page = page, text_page.raw
        count = text_page.count_chars()
        self.text: str = text_page.get_text_range(errors="replace")
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(self._text_page, index) for index in range(count))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        self._glyph = cache(self._read_glyph)

    def close(self) -> None:
        del self._glyph

    def _read_glyph(self, index: int) -> _Glyph:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._text_page, index, x, y)
        raw.FPDFText_GetMatrix(self._text_page, index, matrix)
        size = raw.FPDFText_GetFontSize(self._text_page, index) * math.hypot(matrix.c, matrix.d)
        # Measured along the text, which may be turned.
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        return _Glyph(x.value * cos + y.value * sin, y.value * cos - x.value * sin, abs(size))

    def _position(self, page_x: float, page_y: float) -> tuple[float, float]:
        """Convert to liteparse's positions, which follow the page's crop and rotation."""
        width, height = (round(side * _SCALE) for side in self._page.get_size())
        x, y = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(self._page, 0, 0, width, height, 0, page_x, page_y, x, y)
        return x.value / _SCALE, y.value / _SCALE

    def letters(self) -> list[Letter]:
        found, box = [], raw.FS_RECTF()
        for index, text in enumerate(self.text):
            if not text.isspace() and raw.FPDFText_GetLooseCharBox(self._text_page, index, box):
                # The boxes of Arabic letters differ in height; their baseline does not.
                glyph = self._glyph(index)
                left, y = self._position(box.left, glyph.baseline + glyph.size / 4)
                found.append(Letter(text, left, left + box.right - box.left, y, glyph.size))
        return found

    def _span(self, start: int, end: int, tag: str = "", url: str = "") -> Span:
        left, right, low, high = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._text_page, start, left, right, low, high)
        x, y = self._position((left.value + right.value) / 2, (low.value + high.value) / 2)
        before = self.text[max(start - CONTEXT_CHARS, 0) : start]
        after = self.text[end : end + CONTEXT_CHARS]
        return Span(self.text[start:end], before, after, x, y, tag, url)

    def _neighbour(self, index: int, step: int) -> int | None:
        for other in range(index + step, index + 4 * step, step):
            if 0 <= other < len(self.text) and not self.text[other].isspace():
                return other
        return None

    def _tag(self, index: int, step: int) -> str:
        """Name how a character is set against the one before (-1) or after (1) it."""
        other = self._neighbour(index, step)
        if other is None:
            return ""
        glyph, base = self._glyph(index), self._glyph(other)
        is_near = 0 <= (base.x - glyph.x) * step < _MAX_GAP * base.size
        if not is_near or glyph.size > _SCRIPT_SIZE * base.size:
            return ""
        rise = (glyph.baseline - base.baseline) / base.size
        if _MIN_RISE < rise < _MAX_SHIFT:
            return "sup"
        return "sub" if step < 0 and _MIN_DROP < -rise < _MAX_SHIFT / 2 else ""

    def _run_end(self, start: int) -> int:
        first, last = self._glyph(start), start
        while (index := self._neighbour(last, 1)) and index - start <= _MAX_SCRIPT_CHARS:
            glyph = self._glyph(index)
            is_level = abs(glyph.baseline - first.baseline) < _MIN_DROP * first.size
            is_near = 0 <= glyph.x - self._glyph(last).x < _MAX_GAP * first.size
            if not (is_level and is_near and glyph.size * _SCRIPT_SIZE < first.size):
                break
            last = index
        return last + 1

    def scripts(self) -> Iterator[Span]:
        end = 0
        for candidate in _CANDIDATE.finditer(self.text):
            start = candidate.start()
            if start < end:
                continue
            tag = self._tag(start, -1)
            starts_line = start == 0 or self.text[start - 1] == "\n"
            if not tag and starts_line:
                # The number with which a footnote begins.
                tag = self._tag(self._run_end(start) - 1, 1)
            if tag:
                end = self._run_end(start)
                if end - start <= _MAX_SCRIPT_CHARS:
                    yield self._span(start, end, tag=tag)

    def _strokes(self) -> Iterator[tuple[float, float, float]]:
        """Yield the left end, right end and height of each thin level line."""
        page = self._page.raw
        left, low, right, high = (ctypes.c_float() for _ in range(4))
        for index in range(raw.FPDFPage_CountObjects(page)):
            shape = raw.FPDFPage_GetObject(page, index)
            if raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_PATH:
                raw.FPDFPageObj_GetBounds(shape, left, low, right, high)
                is_thin = high.value - low.value < _MAX_STROKE_HEIGHT
                if is_thin and right.value - left.value > _MIN_STROKE_WIDTH:
                    yield left.value, right.value, (low.value + high.value) / 2

    def struck(self) -> Iterator[Span]:
        start, end = raw.FS_RECTF(), raw.FS_RECTF()
        for left, right, y in islice(self._strokes(), _MAX_STROKES):
            first, last = (
                raw.FPDFText_GetCharIndexAtPos(self._text_page, x, y, _MIN_STROKE_WIDTH, 1)
                for x in (left + _LINK_PADDING, right - _LINK_PADDING)
            )
            if not 0 <= first <= last or "\n" in self.text[first:last]:
                continue
            raw.FPDFText_GetLooseCharBox(self._text_page, first, start)
            raw.FPDFText_GetLooseCharBox(self._text_page, last, end)
            overhang = max(abs(start.left - left), abs(end.right - right))
            if all(
                _MIN_STRIKE * glyph.size < y - glyph.baseline < _MAX_STRIKE * glyph.size
                and overhang < _MAX_OVERHANG * glyph.size
                for glyph in map(self._glyph, (first, last))
            ):
                yield self._span(first, last + 1, tag=STRUCK)

    def links(self, base: str) -> Iterator[Span]:
        """A link that covers no text, as on a picture, has a span without any."""
        position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
        while raw.FPDFLink_Enumerate(self._page, position, link):
            url = self._address(link, base)
            if not url or not raw.FPDFLink_GetAnnotRect(link, box):
                continue
            y, reach = (box.top + box.bottom) / 2, abs(box.top - box.bottom) / 2
            first, last = (
                raw.FPDFText_GetCharIndexAtPos(self._text_page, x, y, _LINK_REACH, reach)
                for x in (box.left + _LINK_PADDING, box.right - _LINK_PADDING)
            )
            if 0 <= first <= last and box.right - box.left > 2 * _LINK_PADDING:
                yield self._span(first, last + 1, url=url)
            else:
                yield Span("", "", "", 0, 0, url=url)

    def _address(self, link: Any, base: str) -> str:
        action, pdf = raw.FPDFLink_GetAction(link), self._page.pdf
        size = raw.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0
        buffer = ctypes.create_string_buffer(size + 1)
        if size:
            raw.FPDFAction_GetURIPath(pdf, action, buffer, size)
        address = quote(buffer.value.strip(), safe="%/:?#@!$&'+,;=~")
        if address.startswith("www."):
            address = f"http://{address}"
        try:
            url = urljoin(base, address) if address else ""
        except ValueError:
            return ""
        return url if url.lower().startswith(_LINK_SCHEMES) else ""
