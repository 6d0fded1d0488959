"""HTML to markdown."""

import re

from outrider import Document, Extractor, Host, Reply, View, hookimpl

_MARKUP = re.compile(rb"\s*<(!doctype html|html|head|body|script|div|p|h1|table|!--)[\s>]", re.I)
_UNDECLARED = ("", "application/octet-stream", "unknown/unknown", "application/unknown")


class Html(Extractor):
    name = "html"
    version = 3

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        if reply.media_type in ("text/html", "application/xhtml+xml"):
            return True
        start = reply.body[:1024].removeprefix(b"\xef\xbb\xbf")
        mislabelled = reply.media_type in (*_UNDECLARED, "application/pdf")
        return mislabelled and bool(_MARKUP.match(start))

    async def extract(self, reply: Reply, view: View) -> Document:
        from .scheduler import Scheduler

        return await self._host.shared(Scheduler).convert(reply, view)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Html(host)]
