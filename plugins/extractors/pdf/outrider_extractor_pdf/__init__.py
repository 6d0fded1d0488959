"""PDF to markdown, with headings, page numbers and reading order."""

from outrider import Document, Extractor, Host, OutriderError, Reply, View, hookimpl, invalid

_SECONDS = 60
_MEMORY = 2 * 2**30
HINT = "Look for an HTML version, or another copy."


class Pdf(Extractor):
    name = "pdf"
    # Servers often mislabel PDFs, so the bytes are looked at before any other extractor is asked.
    priority = 10

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        start = reply.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
        declared = reply.media_type == "application/pdf" and not start.startswith(b"<")
        return declared or start.startswith(b"%PDF-")

    async def extract(self, reply: Reply, view: View) -> Document:
        if view.selector:
            raise invalid("A selector needs an HTML page.", "Leave out the selector.")
        from outrider_lib_core import sandbox

        # PDFium is not thread-safe, and a bad file can hang or crash it.
        limits = sandbox.Limits(_SECONDS, _MEMORY)
        try:
            result = await sandbox.run(
                self._host, f"{__name__}.reader:read", reply.body, limits=limits
            )
        except sandbox.LimitError as error:
            if error.cause == "crash":
                raise OutriderError("broken_pdf", "The PDF is damaged.", HINT, status=422) from None
            message = f"Reading the PDF {error.problem}."
            raise OutriderError("too_complex", message, HINT, status=422) from None
        return Document(**result)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Pdf(host)]
