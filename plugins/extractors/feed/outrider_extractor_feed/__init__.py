"""RSS and Atom as a list of entries."""

import re

from outrider import MB, Document, Extractor, Host, Reply, View, hookimpl, invalid

# What XML allows before its root: declarations, comments, and a DOCTYPE with its entities.
_PROLOG = r"(?>[\s\ufeff]+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
FEED_START = re.compile(
    rf"{_PROLOG}(?=<(?P<root>rss(?=[\s>])"
    r"|(?:\w+:)?feed(?=\s[^>]*(?:w3\.org/2005/Atom|purl\.org/atom/ns))"
    r"|rdf:RDF(?=\s[^>]*(?:purl\.org/rss/1\.0/[\"']|netscape\.com/rdf/simple))))",
    re.S,
)
_SECONDS, _MEMORY = 30, 512 * MB


class Feed(Extractor):
    name = "feed"
    # Before HTML and text: a feed comes with any label.
    priority = 40

    def __init__(self, host: Host) -> None:
        self._host = host

    def accepts(self, reply: Reply) -> bool:
        return bool(FEED_START.match(reply.opening))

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
    return [Feed(host)]
