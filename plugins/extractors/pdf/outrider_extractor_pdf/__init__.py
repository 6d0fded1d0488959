"""PDF to markdown, with headings, tables, links and page numbers."""

import re
from dataclasses import dataclass, field

from outrider import Document, Extractor, Host, OutriderError, Reply, View, hookimpl

_SECONDS = 60
_MEMORY = 700 * 2**20
HINT = "Look for an HTML version, or another copy."
_LIKE_MARKER = re.compile(r"^(?=\[Page \d)", re.M)


@dataclass
class Content:
    pages: list[str]
    """The markdown of each page that was read."""
    total: int
    title: str = ""
    author: str = ""
    links: list[str] = field(default_factory=list)
    scans: list[int] = field(default_factory=list)
    """The pages, counted from 1, that only OCR can read."""
    warnings: list[str] = field(default_factory=list)


def _document(content: Content) -> Document:
    parts, anchors, offset = [], {}, 0
    for number, text in enumerate(content.pages, 1):
        if text:
            escaped = _LIKE_MARKER.sub(r"\\", text)
            part = f"[Page {number}]\n\n{escaped}"
        else:
            part = f"[Page {number} has no text]"
        parts.append(part)
        anchors[f"page={number}"] = offset
        offset += len(part) + 2
    metadata = {"content_type": "application/pdf", "pages": content.total, "author": content.author}
    return Document(
        "\n\n".join(parts),
        content.title,
        {name: value for name, value in metadata.items() if value},
        links=content.links,
        anchors=anchors,
        warnings=content.warnings,
    )


class Pdf(Extractor):
    name = "pdf"
    # Servers often mislabel PDFs, so the bytes are looked at before any other extractor is asked.
    priority = 10
    version = 2

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        start = reply.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
        declared = reply.media_type == "application/pdf" and not start.startswith(b"<")
        return declared or start.startswith(b"%PDF-")

    async def extract(self, reply: Reply, view: View) -> Document:
        view.refuse_selector()
        from outrider_lib_core import sandbox

        # PDFium is not thread-safe, and a bad file can hang or crash it.
        limits = sandbox.Limits(_SECONDS, _MEMORY)
        try:
            result = await sandbox.run(
                self._host, f"{__name__}.reader:read", reply.body, reply.url, limits=limits
            )
        except sandbox.LimitError as error:
            if error.cause == "crash":
                raise OutriderError("broken_pdf", "The PDF is damaged.", HINT, status=422) from None
            message = f"Reading the PDF {error.problem}."
            raise OutriderError("too_complex", message, HINT, status=422) from None
        content, hint = Content(**result), HINT
        if content.scans:
            from .scans import read_scans

            scans = await read_scans(self._host, reply.body, content.scans, content.total)
            for number, text in scans.texts.items():
                content.pages[number - 1] = text or content.pages[number - 1]
            content.warnings += scans.warnings
            hint = scans.hint or HINT
        if not any(content.pages):
            cause = "it is a scan or only pictures" if content.scans else "its pages are blank"
            raise OutriderError("no_text", f"The PDF has no text: {cause}.", hint, status=422)
        return _document(content)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Pdf(host)]
