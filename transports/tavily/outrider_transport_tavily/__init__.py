"""Tavily's API, translated to our tools."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from outrider import Host, Transport, hookimpl


class Tavily(Transport):
    name = "tavily"

    def __init__(self, host: Host) -> None:
        self._host = host

    @asynccontextmanager
    async def routes(self) -> AsyncIterator[Sequence[Any]]:
        from .api import tavily_api

        yield [tavily_api(self._host)]


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [Tavily(host)]
