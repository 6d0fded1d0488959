"""HTML to markdown."""

import re

import anyio

from outrider import Document, Extractor, Reply, View, hookimpl

_MARKUP = re.compile(rb"\s*<(!doctype html|html|head|body|script|div|p|h1|table|!--)[\s>]", re.I)
_UNDECLARED = ("", "application/octet-stream", "unknown/unknown", "application/unknown")


class Html(Extractor):
    name = "html"

    def accepts(self, reply: Reply) -> bool:
        if reply.media_type in ("text/html", "application/xhtml+xml"):
            return True
        start = reply.body[:1024].removeprefix(b"\xef\xbb\xbf")
        mislabelled = reply.media_type in (*_UNDECLARED, "application/pdf")
        return mislabelled and bool(_MARKUP.match(start))

    async def extract(self, reply: Reply, view: View) -> Document:
        return await anyio.to_thread.run_sync(_convert, reply, view, abandon_on_cancel=True)


def _convert(reply: Reply, view: View) -> Document:
    from .document import convert

    return convert(reply.text, reply.url, view)


@hookimpl
def extractors() -> list[Extractor]:
    return [Html()]
