"""RSS and Atom as a list of entries."""

import re

from outrider import Document, Extractor, Host, Reply, View, hookimpl

# What XML allows before its root: declarations, comments, and a DOCTYPE with its entities.
_PROLOG = r"(?>[\s\ufeff]+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
FEED_START = re.compile(
    rf"{_PROLOG}(?=<(?P<root>rss(?=[\s>])"
    r"|(?:\w+:)?feed(?=\s[^>]*(?:w3\.org/2005/Atom|purl\.org/atom/ns))"
    r"|rdf:RDF(?=\s[^>]*(?:purl\.org/rss/1\.0/[\"']|netscape\.com/rdf/simple))))",
    re.S,
)


class Feed(Extractor):
    name = "feed"
    # Before HTML and text: a feed comes with any label.
    priority = 40

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        return bool(FEED_START.match(reply.opening))

    async def extract(self, reply: Reply, view: View) -> Document:
        from outrider_lib_core.pages import parse_in_sandbox

        return await parse_in_sandbox(self._host, f"{__name__}.reader:read", reply, view)


@hookimpl
def extractors(host: Host) -> list[Extractor]:
    return [Feed(host)]
