"""Markdown, plain text, JSON, XML and other text, exactly as served."""

import re

import anyio

from outrider import Document, Extractor, Reply, View, hookimpl, join_url

_TEXTUAL = re.compile(r"text/|application/.*(?:json|xml|yaml|toml|javascript|markdown|x-sh|sql)")
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream")
_LINK = re.compile(r"""\]\(<?([^()\s<>]{1,2000})|(https?://[^\s<>"'()\[\]\\]{1,2000})""")
_TITLE = re.compile(r"^(?:# +|title: *[\"']?)(.+?)[\"']? *$", re.M)
_XML_TITLE = re.compile(r"<title[^>]*>\s*(?:<!\[CDATA\[)?([^<\]]+)")


class Text(Extractor):
    name = "text"
    priority = 90

    def accepts(self, reply: Reply) -> bool:
        if reply.is_binary or reply.media_type == "text/html":
            return False
        return reply.media_type in _UNDECLARED or bool(_TEXTUAL.match(reply.media_type))

    async def extract(self, reply: Reply, view: View) -> Document:
        view.refuse_selector()
        return await anyio.to_thread.run_sync(_read, reply)


def _read(reply: Reply) -> Document:
    from html import unescape

    text = reply.text.replace("\r\n", "\n").replace("\0", "")
    is_xml = "xml" in reply.media_type
    found = (_XML_TITLE if is_xml else _TITLE).search(text[:2000])
    title = unescape(found[1].strip()) if found else reply.url.partition("?")[0].rpartition("/")[2]
    references = (inline or bare.rstrip(".,;:") for inline, bare in _LINK.findall(text))
    urls = (join_url(reply.url, unescape(r) if is_xml else r) or "" for r in references)
    links = dict.fromkeys(url.partition("#")[0] for url in urls if url.startswith("http"))
    return Document(text, title, {"content_type": reply.media_type}, list(links))


@hookimpl
def extractors() -> list[Extractor]:
    return [Text()]
