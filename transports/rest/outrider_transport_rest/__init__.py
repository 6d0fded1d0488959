"""REST: `POST /v1/{tool}`, and the routes that describe it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from outrider import Host, Transport, hookimpl


class Rest(Transport):
    name = "rest"

    def __init__(self, host: Host) -> None:
        self._host = host

    @asynccontextmanager
    async def routes(self) -> AsyncIterator[Sequence[Any]]:
        from .tools import tool_routes

        yield tool_routes(self._host)


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [Rest(host)]
