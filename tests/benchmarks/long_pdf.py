"""The time and memory for each page of a short and a long PDF. Fails if the long one costs more."""

import io
import sys

from harness import server, timed
from reportlab.pdfgen.canvas import Canvas

from outrider.testing import Answer, Web

NOISE = 1.25


def book(pages, edition):
    canvas = Canvas(file := io.BytesIO())
    for page in range(pages):
        canvas.setFont("Helvetica", 16)
        canvas.drawString(60, 760, f"Gauge {page} in edition {edition}")
        canvas.setFont("Helvetica", 10)
        for row in range(40):
            text = f"Reading {row} at mile {page} was taken by a volunteer, who noted the level."
            canvas.drawString(60, 730 - 13 * row, text)
        for row in range(6):
            for column in range(4):
                canvas.drawString(60 + 100 * column, 180 - 14 * row, str(page * row + column))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def main():
    cost = {}
    with Web() as web, server(web, EMBEDDER="none", RERANKER="none") as client:
        for pages in (5, 50, 500):
            times = []
            for edition in range(3):
                answer = Answer(book(pages, edition), content_type="application/pdf")
                url = web.add(f"/{pages}-{edition}.pdf", answer)
                seconds, reply = timed(client.post, "/v1/fetch", json={"url": url})
                reply.raise_for_status()
                times.append(seconds)
            cost[pages] = 1000 * min(times) / pages
            print(f"{pages} pages: {cost[pages]:.1f} ms a page, peak {max(client.memory):.0f} MB")
    return cost[500] > NOISE * cost[50]


if __name__ == "__main__":
    sys.exit(main())
