"""PDF to markdown, with headings, page numbers and reading order."""

import json
import subprocess
import sys

import anyio

from outrider import Document, Extractor, Json, OutriderError, Reply, View, hookimpl, invalid

_SECONDS = 60
_HINT = "Look for an HTML version, or another copy."


class Pdf(Extractor):
    name = "pdf"
    # Servers often mislabel PDFs, so the bytes are looked at before any other extractor is asked.
    priority = 10

    def __init__(self) -> None:
        self._readers = anyio.Semaphore(2)

    def accepts(self, reply: Reply) -> bool:
        start = reply.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
        declared = reply.media_type == "application/pdf" and not start.startswith(b"<")
        return declared or start.startswith(b"%PDF-")

    async def extract(self, reply: Reply, view: View) -> Document:
        if view.selector:
            raise invalid("A selector needs an HTML page.", "Leave out the selector.")
        # PDFium is not thread-safe, and a bad file can hang or crash it: it gets its own process.
        command = [sys.executable, "-P", "-m", f"{__name__}.reader"]
        result: Json = {
            "reason": "too_complex",
            "error": f"The PDF was not read within {_SECONDS} s.",
        }
        async with self._readers:
            with anyio.move_on_after(_SECONDS):
                done = await anyio.run_process(
                    command, input=reply.body or b" ", stderr=subprocess.DEVNULL, check=False
                )
                crashed = {"reason": "broken_pdf", "error": "The PDF is damaged."}
                result = crashed if done.returncode else json.loads(done.stdout)
        if "error" in result:
            raise OutriderError(result["reason"], result["error"], _HINT, status=422)
        return Document(**result)


@hookimpl
def extractors() -> list[Extractor]:
    return [Pdf()]
