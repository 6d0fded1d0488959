"""Small documents, made by the libraries that people make them with."""

import io

import docx
import openpyxl
from PIL import Image, ImageDraw
from reportlab.pdfgen.canvas import Canvas

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PAGES = [
    "Weirs raise the level of a river for mills.",
    "The spillway at Marlow is forty metres wide.",
    "Locks let boats pass from one reach to the next.",
]


def pdf(texts=PAGES):
    out = io.BytesIO()
    canvas = Canvas(out)
    canvas.setTitle("River works")
    for text in texts:
        canvas.drawString(72, 600, text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def word(*paragraphs):
    document, out = docx.Document(), io.BytesIO()
    document.add_heading("Invoice", 1)
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(out)
    return out.getvalue()


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Levels"
    for row in (["Gauge", "Metres"], ["Marlow", 2.5], ["<b>a|b</b>", 3]):
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def picture(text):
    image, out = Image.new("L", (700, 200), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((40, 70), text, font_size=40)
    image.save(out, "PNG")
    return out.getvalue()
