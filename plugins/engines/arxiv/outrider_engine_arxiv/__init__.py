"""Preprints on arXiv."""

import re
from xml.etree import ElementTree

from outrider import Engine, EngineError, Hit, Query, Reply, Request, hookimpl
from outrider_lib_engines import day, keywords

_ATOM = "{http://www.w3.org/2005/Atom}"


class Arxiv(Engine):
    name = "arxiv"
    categories = ("papers",)
    priority = 20
    interval = 3.0

    def request(self, query: Query) -> Request:
        # Bare words would be joined by OR, and a stop word among ANDs finds nothing.
        text = " ".join(re.findall(r"\w+", query.text.lower()))
        every = " AND ".join(f"all:{word}" for word in keywords(text).split())
        wanted = f'all:"{text}" OR ({every})' if " " in text else f'all:"{text}"'
        if query.dates:
            wanted = "({}) AND submittedDate:[{:%Y%m%d}0000 TO {:%Y%m%d}2359]".format(
                wanted, *query.dates
            )
        params: dict[str, str | int] = {
            "search_query": wanted,
            "max_results": query.limit,
            "sortBy": "relevance",
        }
        return Request(
            "https://export.arxiv.org/api/query", params, {"Accept": "application/atom+xml"}
        )

    def check(self, reply: Reply) -> None:
        if reply.status in (406, 503) or (
            reply.status != 429 and reply.body.startswith(b"Rate exceeded")
        ):
            raise EngineError("rate_limited", "too many requests", retry_after=reply.retry_after)
        super().check(reply)

    def parse(self, reply: Reply) -> list[Hit]:
        feed = ElementTree.fromstring(reply.body)
        if feed.tag != f"{_ATOM}feed":
            raise ValueError(feed.tag)
        hits = []
        for entry in feed.iter(f"{_ATOM}entry"):
            url, title, summary, published = (
                entry.findtext(_ATOM + name, "") for name in ("id", "title", "summary", "published")
            )
            if "/api/errors" in url:
                raise EngineError("rejected", summary)
            hits.append(Hit(url.replace("http:", "https:", 1), title, summary, day(published)))
        return hits


@hookimpl
def engines() -> list[Engine]:
    return [Arxiv()]
