"""From the bytes of a PDF to the fields of its document. It runs in the sandbox."""

import math
import re
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from outrider import Json, OutriderError

from . import HINT
from .layout import Line, reading_order
from .markdown import to_markdown

# PDFium writes a hyphen that ends a line as U+FFFE, and no line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_GAP_IN_EMS = 1.2
_BOLD = 600
_USELESS_TITLE = re.compile(
    r"^(?:untitled|microsoft word|slide \d|$)|\.(?:docx?|dvi|pdf|tex)$", re.I
)


def _lines(text_page: Any) -> list[Line]:
    """Gather words into runs; a wide gap, as between two columns, ends a run."""
    count = text_page.count_chars()
    codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(count))
    text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    matrix = raw.FS_MATRIX()
    lines: list[Line] = []
    for word in _WORD.finditer(text):
        left, _, _, _ = text_page.get_charbox(word.start(), loose=True)
        _, bottom, right, _ = text_page.get_charbox(word.end() - 1, loose=True)
        raw.FPDFText_GetMatrix(text_page, word.start(), matrix)
        size = raw.FPDFText_GetFontSize(text_page, word.start()) * math.hypot(matrix.c, matrix.d)
        bold = raw.FPDFText_GetFontWeight(text_page, word.start()) >= _BOLD
        letters = re.sub("[\ufffe\x02]", "\xad", word[0])
        last = lines[-1] if lines else None
        if (
            last
            and abs(last.y - bottom) < 0.6 * max(size, last.size)
            and -size < left - last.right < _GAP_IN_EMS * max(size, last.size)
        ):
            last.text, last.right, last.bold = f"{last.text} {letters}", right, last.bold and bold
        else:
            lines.append(Line(letters, left, right, bottom, round(size * 2) / 2, bold))
    return lines


def _failure(reason: str, message: str) -> OutriderError:
    return OutriderError(reason, message, HINT, status=422)


def _whole_characters(text: str) -> str:
    """PDFium gives characters past U+FFFF as surrogate pairs."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read(data: bytes) -> Json:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            return _document(pdf)
    except (OutriderError, MemoryError):
        raise
    except Exception as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            raise _failure("encrypted_pdf", "The PDF needs a password.") from None
        raise _failure("broken_pdf", "The PDF is damaged or incomplete.") from None


def _document(pdf: Any) -> Json:
    pages = []
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
            lines = _lines(text_page)
            # Positions on a turned page say nothing about the order; the file's own is kept.
            pages.append(lines if page.get_rotation() else reading_order(lines))
    if not any(pages):
        message = "The PDF has no text: it is a scan or only pictures, and OCR is not done."
        raise _failure("no_text", message)
    markdown, heading = to_markdown(pages)
    stated = pdf.get_metadata_dict(skip_empty=True)
    title = " ".join(stated.get("Title", "").split())
    metadata = {
        "content_type": "application/pdf",
        "pages": len(pages),
        "author": _whole_characters(stated.get("Author", "")),
    }
    return {
        "markdown": _whole_characters(markdown),
        "title": _whole_characters(heading if _USELESS_TITLE.search(title) else title),
        "metadata": {name: value for name, value in metadata.items() if value},
    }
