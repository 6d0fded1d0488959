"""One of the library's engines. It builds requests and reads pages; the host makes the connections."""

from contextlib import suppress
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlencode

import anyio

from outrider import EngineError, Hit, Json, Query, Reply, Request, Send, host_of, origin_of
from outrider_lib_engines import day, language_header, market, region

# Its encyclopedias answer almost anything, which would hide that the real engines did not.
_LEFT_OUT = ("wikipedia", "grokipedia")
_REFUSALS = (202, 403, 429)
_SECONDS = 5


def backends(query: Query, send: Send) -> list["Backend"]:
    from ddgs.engines import ENGINES

    kind = query.category if query.category in ("news", "images") else "text"
    wanted = [make for name, make in ENGINES[kind].items() if name not in _LEFT_OUT]
    return [Backend(make(), query, send) for make in wanted]


class Backend:
    def __init__(self, engine: Any, query: Query, send: Send) -> None:
        self.name: str = engine.name
        self.hits: list[Hit] = []
        self.refused = False
        self.skipped = False
        self._engine, self._query, self._send = engine, query, send
        self._cookies: tuple[Json, ...] = ()
        engine.http_client.request = self._request

    async def search(self) -> None:
        # Whatever goes wrong in one engine must not cost the others' results.
        with anyio.move_on_after(_SECONDS), suppress(Exception):
            self.hits = await anyio.to_thread.run_sync(self._search, abandon_on_cancel=True)

    def _search(self) -> list[Hit]:
        query = self._query
        results = self._engine.search(
            query.with_sites, region=self._region(), timelimit=query.period and query.period[0]
        )
        return [
            Hit(
                url,
                row.get("title") or "",
                row.get("body") or "",
                day(row.get("date")),
                image_url=row.get("image") or None,
                thumbnail_url=row.get("thumbnail") or None,
            )
            for row in map(vars, results or ())
            if (url := row.get("href") or row.get("url"))
        ]

    def _region(self) -> str:
        """DuckDuckGo gets this as it is; the others split it into a country and a language."""
        if self.name == "duckduckgo":
            return region(self._query)
        tag = market(self._query) or f"{self._query.language or 'en'}-US"
        language, country = tag.lower().split("-")
        return f"{country}-{language}"

    def _request(
        self, method: str, url: str, params: Json | None = None, data: Json | None = None
    ) -> SimpleNamespace:
        """Stands in for the library's client, in the library's thread."""
        headers = language_header(self._query)
        # The library's headers describe the search, not the home page that it gets a token from.
        if url == self._engine.search_url:
            headers = {**self._engine.headers_update, **headers}
        body = None
        if data is not None:
            body = urlencode(data).encode()
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            headers["Origin"] = origin_of(url)
        preferences = tuple(
            {"name": name, "value": value, "domain": host_of(url), "path": "/"}
            for name, value in self._engine.http_client.client.get_cookies(url).items()
        )
        request = Request(url, params or {}, headers, method, body, preferences + self._cookies)
        try:
            reply = anyio.from_thread.run(self._exchange, request)
        except EngineError as error:
            self.skipped = error.skipped
            raise
        if reply.status in _REFUSALS:
            self.refused = True
            raise EngineError("blocked", f"HTTP {reply.status}")
        self._cookies = reply.cookies
        return SimpleNamespace(status_code=reply.status, content=reply.body, text=reply.text)

    async def _exchange(self, request: Request) -> Reply:
        return await self._send(request)
