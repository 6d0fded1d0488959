"""SearXNG's API, translated to our tools."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from outrider import Host, Transport, hookimpl


class SearxngApi(Transport):
    name = "searxng"

    def __init__(self, host: Host) -> None:
        self._host = host

    @asynccontextmanager
    async def routes(self) -> AsyncIterator[Sequence[Any]]:
        from .api import api

        yield [api(self._host)]


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [SearxngApi(host)]
