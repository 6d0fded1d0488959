"""Draw one page of a PDF as a grey PNG. It runs in the sandbox."""

import base64
import math
import struct
import zlib
from contextlib import closing

import pypdfium2

from outrider import OutriderError

# A4 at 200 dots an inch. Scanners state any page size, so the area is fixed and not the scale.
_PIXELS = 3_900_000
_MAX_SIDE = 16_000


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def _png(bitmap: pypdfium2.PdfBitmap) -> bytes:
    pixels = bytes(bitmap.buffer)
    starts = range(0, bitmap.height * bitmap.stride, bitmap.stride)
    rows = b"".join(b"\0" + pixels[start : start + bitmap.width] for start in starts)
    header = struct.pack(">IIB4x", bitmap.width, bitmap.height, 8)
    chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", zlib.compress(rows, 1)), _chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def render(body: bytes, number: int) -> str:
    """Return page `number`, counted from 1, in base64."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf, closing(pdf[number - 1]) as page:
            width, height = page.get_size()
            scale = min(math.sqrt(_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
            with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                return base64.b64encode(_png(bitmap)).decode()
    except pypdfium2.PdfiumError:
        raise OutriderError("broken_pdf", "The page is damaged.", status=422) from None
