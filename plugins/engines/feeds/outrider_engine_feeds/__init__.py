"""The user's own RSS and Atom feeds, searched locally."""

import io
import time
from dataclasses import dataclass, field
from datetime import date

import anyio

from outrider import (
    Engine,
    EngineError,
    Hit,
    Host,
    OutriderError,
    Query,
    Reply,
    Request,
    Send,
    Setting,
    hookimpl,
    host_of,
    join_url,
)
from outrider_lib_engines import strip_html

FEEDS: Setting[tuple[str, ...]] = Setting(
    "FEEDS", (), "RSS and Atom feeds for the category `news`."
)

_FRESH_SECONDS = 300
_FEED_SECONDS = 5.0
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass
class _Copy:
    hits: list[Hit] = field(default_factory=list)
    validators: dict[str, str] = field(default_factory=dict)
    fresh_until: float = 0.0


class Feeds(Engine):
    name = "feeds"
    categories = ("news",)
    priority = 50
    probe = ""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._copies = {url: _Copy() for url in host.settings[FEEDS]}

    def lacks(self) -> str | None:
        return None if self._copies else "feeds: run `outrider config set feeds URL,URL`"

    def parse(self, reply: Reply) -> list[Hit]:
        import feedparser

        # Given bare bytes, the library would first try them as a file name.
        feed = feedparser.parse(io.BytesIO(reply.body), response_headers=dict(reply.headers))
        if not feed.get("version"):
            raise EngineError("unreadable", f"{host_of(reply.url)} served no feed")
        hits = []
        for entry in feed.entries:
            when = entry.get("published_parsed") or entry.get("updated_parsed")
            if entry.get("link") and (url := join_url(reply.url, entry.link)):
                text = strip_html(entry.get("summary"))
                title = strip_html(entry.get("title")) or text[:80]
                hits.append(Hit(url, title, text, date(*when[:3]) if when else None))
        return hits

    async def _refresh(self, url: str, send: Send, failures: list[Exception]) -> None:
        copy = self._copies[url]
        if time.monotonic() < copy.fresh_until:
            return
        try:
            request = Request(url, headers=copy.validators, timeout=_FEED_SECONDS, trusted=True)
            reply = await send(request)
            if reply.status != 304:
                copy.hits = await anyio.to_thread.run_sync(self.read, reply)
                copy.validators = {
                    ask: reply.headers[told]
                    for told, ask in _VALIDATORS.items()
                    if told in reply.headers
                }
            copy.fresh_until = time.monotonic() + _FRESH_SECONDS
        except (EngineError, OutriderError) as error:
            self._host.log("warning", "a feed failed", host=host_of(url), error=str(error))
            failures.append(error)

    async def search(self, query: Query, send: Send) -> list[Hit]:
        from outrider_lib_core.evidence import bm25, query_terms, terms

        failures: list[Exception] = []
        async with anyio.create_task_group() as group:
            for url in self._copies:
                group.start_soon(self._refresh, url, send, failures)
        hits = [hit for copy in self._copies.values() for hit in copy.hits if query.admits(hit)]
        if wanted := query_terms(query.text):
            scores = bm25(wanted, [terms(f"{hit.title} {hit.snippet}") for hit in hits])
            hits = [
                hits[i] for i in sorted(range(len(hits)), key=lambda i: -scores[i]) if scores[i]
            ]
        # The feed that failed may be the one with the answer.
        if failures and not hits:
            raise failures[0]
        return hits[: query.limit]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [Feeds(host)]


@hookimpl
def settings() -> list[Setting[tuple[str, ...]]]:
    return [FEEDS]
