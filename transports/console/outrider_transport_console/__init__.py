"""The console: one page for running tools, and for looking at what is stored."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from outrider import Host, Transport, hookimpl


class Console(Transport):
    name = "console"

    def __init__(self, host: Host) -> None:
        self._host = host

    @asynccontextmanager
    async def routes(self) -> AsyncIterator[Sequence[Any]]:
        from .routes import console_routes

        yield console_routes(self._host)


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [Console(host)]
