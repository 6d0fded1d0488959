"""Jupyter notebooks to markdown, with their outputs."""

import re

from outrider import MB, Document, Extractor, Host, Reply, View, hookimpl, invalid

_FIRST_KEY = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:'
)
_CELLS = re.compile(rb'"(?:cells|worksheets)"\s*:\s*\[')
_VERSION = re.compile(rb'"nbformat"\s*:\s*\d')
# Jupyter writes the version last, so a cut-off notebook has none.
_FIRST_CELL = re.compile(
    rb'\s*\{\s*"cells"\s*:\s*\[\s*\{\s*'
    rb'(?:"attachments"|"cell_type"\s*:\s*"(?:code|markdown|raw)")'
)
_SECONDS, _MEMORY = 30, 512 * MB


class Notebook(Extractor):
    name = "notebook"
    # Before HTML and text: a notebook comes with any label.
    priority = 40

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        body = reply.body
        if not _FIRST_KEY.match(body):
            return False
        return bool(_FIRST_CELL.match(body) or (_VERSION.search(body) and _CELLS.search(body)))

    async def extract(self, reply: Reply, view: View) -> Document:
        if view.selector:
            raise invalid("A selector needs an HTML page.", "Leave out the selector.")
        from outrider_lib_core import sandbox

        file = Reply(reply.url, headers=reply.headers, body=reply.body)
        limits = sandbox.Limits(_SECONDS, _MEMORY)
        fields = await sandbox.run(self._host, f"{__name__}.reader:read", file, limits=limits)
        return Document(**fields)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Notebook(host)]
