"""The `ddgs` metasearch library, for when the direct engines are blocked."""

from functools import partial
from typing import Any

import anyio

from outrider import (
    Engine,
    EngineError,
    Hit,
    Host,
    Query,
    Send,
    Setting,
    clean_url,
    hookimpl,
    origin_of,
)
from outrider_lib_engines import day, region

DDGS_URL = Setting("DDGS_URL", "", "Replaces the origin of each search page that ddgs asks.")

# Its encyclopedias answer almost anything, which would hide that the real engines did not.
_LEFT_OUT = ("wikipedia", "grokipedia")


class Ddgs(Engine):
    name = "ddgs"
    categories = ("general", "docs", "news", "images")
    priority = 35
    role = "fallback"
    interval = 1.0

    def __init__(self, origin: str) -> None:
        self._origin = origin

    async def search(self, query: Query, send: Send) -> list[Hit]:
        rows = await anyio.to_thread.run_sync(partial(self._ask, query), abandon_on_cancel=True)
        return [
            Hit(
                row.get("href") or row["url"],
                row.get("title") or "",
                row.get("body") or "",
                day(row.get("date")),
                image_url=row.get("image") or None,
                thumbnail_url=row.get("thumbnail") or None,
            )
            for row in rows
        ]

    def _ask(self, query: Query) -> list[dict[str, Any]]:
        """The library makes its own connections, to its own fixed list of hosts."""
        from ddgs import DDGS
        from ddgs.engines import ENGINES
        from ddgs.exceptions import DDGSException

        kind = query.category if query.category in ("news", "images") else "text"
        backend = ",".join(name for name in ENGINES[kind] if name not in _LEFT_OUT)
        library, statuses = DDGS(), list[int]()
        for engine in library._get_engines(kind, backend):
            client = engine.http_client
            client.request = partial(self._send, client.request, statuses)  # type: ignore[method-assign]
        try:
            found: list[dict[str, Any]] = getattr(library, kind)(
                query.with_sites,
                region=region(query).replace("wt-wt", "us-en"),
                timelimit=query.period and query.period[0],
                max_results=query.limit,
                backend=backend,
            )
        except DDGSException as error:
            # It reports a block and a search without results alike, so neither counts as an answer.
            if statuses and set(statuses) <= {202, 403, 429}:
                raise EngineError("blocked", "each of its engines refused") from error
            raise EngineError("unavailable", "none of its engines gave a result") from error
        return found

    def _send(self, send: Any, statuses: list[int], method: str, url: str, **more: Any) -> Any:
        if self._origin:
            url = clean_url(self._origin).rstrip("/") + url.removeprefix(origin_of(url))
        response = send(method, url, **more)
        statuses.append(response.status_code)
        return response


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [Ddgs(host.settings[DDGS_URL])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [DDGS_URL]
