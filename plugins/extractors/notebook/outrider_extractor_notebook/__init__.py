"""Jupyter notebooks to markdown, with their outputs."""

import re

from outrider import Document, Extractor, Host, Reply, View, hookimpl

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
        from outrider_lib_core.pages import parse_in_sandbox

        return await parse_in_sandbox(self._host, f"{__name__}.reader:read", reply, view)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Notebook(host)]
