import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from outrider.testing import Answer
from support import failure

pytestmark = pytest.mark.anyio


def paper(**options):
    """Three pages of two columns, drawn across the page as some programs do."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in (1, 2, 3):
        canvas.setFont("Helvetica", 20 if page == 1 else 14)
        canvas.drawString(
            60,
            760,
            "Measuring rivers with radar and pressure gauges" if page == 1 else f"Part {page}",
        )
        canvas.setFont("Helvetica", 10)
        canvas.drawString(60, 810, "Journal of Gauges")
        canvas.drawString(290, 30, str(page))
        for row in range(4):
            for x, side in ((60, "left"), (320, "right")):
                canvas.drawString(
                    x, 720 - 12 * row, f"the {side} column of page {page} has line {row}"
                )
        canvas.showPage()
    canvas.save()
    return file.getvalue()


async def fetch(host, web, body, content_type="application/pdf"):
    return await host.call("fetch", {"url": web.add("/file.pdf", Answer(body, 200, content_type))})


async def test_title_headings_pages_and_order(host, web):
    reply = await fetch(host, web, paper(), "text/html")
    columns = [
        " ".join(f"the {s} column of page 2 has line {n}" for n in range(4))
        for s in ("left", "right")
    ]
    assert reply["title"] == "Measuring rivers with radar and pressure gauges"
    assert f"[Page 2]\n\n## Part 2\n\n{' '.join(columns)}\n\n[Page 3]" in reply["markdown"]
    assert "Journal" not in reply["markdown"]


async def test_a_viewer_at_a_pdf_address_is_html(host, web):
    reply = await fetch(host, web, "<!doctype html><p>Open the viewer to read it.</p>")
    assert reply["markdown"] == "Open the viewer to read it."


async def test_files_without_text_say_why(host, web):
    canvas = Canvas(scan := io.BytesIO())
    canvas.rect(10, 10, 100, 100)
    canvas.save()
    files = {
        "no_text": scan.getvalue(),
        "broken_pdf": paper()[:300],
        "encrypted_pdf": paper(encrypt="key"),
    }
    for reason, body in files.items():
        assert (await failure(fetch(host, web, body))).reason == reason
