"""`python -m` this with a PDF on stdin, to get the fields of its document as JSON on stdout."""

import json
import math
import re
import sys
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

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


def read(data: bytes) -> dict[str, Any]:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            return {"reason": "encrypted_pdf", "error": "The PDF needs a password."}
        return {"reason": "broken_pdf", "error": "The PDF is damaged or incomplete."}
    pages = []
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
            lines = _lines(text_page)
            # Positions on a turned page say nothing about the order; the file's own is kept.
            pages.append(lines if page.get_rotation() else reading_order(lines))
    if not any(pages):
        message = "The PDF has no text: it is a scan or only pictures, and OCR is not done."
        return {"reason": "no_text", "error": message}
    markdown, heading = to_markdown(pages)
    stated = pdf.get_metadata_dict(skip_empty=True)
    title = " ".join(stated.get("Title", "").split())
    metadata = {
        "content_type": "application/pdf",
        "pages": len(pages),
        "author": stated.get("Author"),
    }
    return {
        "markdown": markdown,
        "title": heading if _USELESS_TITLE.search(title) else title,
        "metadata": {name: value for name, value in metadata.items() if value},
    }


if __name__ == "__main__":
    result = json.dumps(read(sys.stdin.buffer.read()), ensure_ascii=False)
    # PDFium gives characters past U+FFFF as surrogate pairs.
    sys.stdout.buffer.write(
        result.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    )
