"""The `ddgs` metasearch library, for when the direct engines are blocked."""

import time
from itertools import chain, zip_longest

import anyio

from outrider import Engine, EngineError, Hit, Query, Send, Setting, hookimpl

from .backend import Backend, backends

DDGS_URL = Setting("DDGS_URL", "", "Replaces the origin of each search page that ddgs asks.")

# Longer than a search, which may ask several queries.
_REFUSAL_SECONDS = 60


class Ddgs(Engine):
    name = "ddgs"
    categories = ("general", "docs", "news", "images")
    priority = 35
    role = "fallback"
    scraped = True
    interval = 1.0

    def __init__(self) -> None:
        self._refused_until: dict[str, float] = {}

    async def search(self, query: Query, send: Send) -> list[Hit]:
        available = await anyio.to_thread.run_sync(backends, query, send)
        chosen = [b for b in available if self._refused_until.get(b.name, 0) <= time.monotonic()]
        async with anyio.create_task_group() as group:
            for backend in chosen:
                group.start_soon(self._ask, backend)
        in_turns = chain.from_iterable(zip_longest(*(backend.hits for backend in chosen)))
        unique = {(hit.url, hit.image_url): hit for hit in in_turns if hit}
        if unique:
            return list(unique.values())[: query.limit]
        asked = [backend for backend in chosen if not backend.skipped]
        if not asked:
            raise EngineError("blocked", "each of its engines is resting", skipped=True)
        if all(backend.refused for backend in asked):
            raise EngineError("blocked", "each of its engines refused")
        # It reports a block and a search without results alike, so neither counts as an answer.
        raise EngineError("unavailable", "none of its engines gave a result")

    async def _ask(self, backend: Backend) -> None:
        await backend.search()
        if backend.refused:
            self._refused_until[backend.name] = time.monotonic() + _REFUSAL_SECONDS


@hookimpl
def engines() -> list[Engine]:
    return [Ddgs()]


@hookimpl
def settings() -> list[Setting[str]]:
    return [DDGS_URL]
