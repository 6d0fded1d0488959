"""REST: `POST /v1/{tool}`, the routes that describe it, and the admin's."""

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
        from .channels import channel_operations
        from .operations import routes_of
        from .providers import provider_operations
        from .tools import tool_routes

        operations = [*channel_operations(self._host), *provider_operations(self._host)]
        yield [*tool_routes(self._host, operations), *routes_of(operations)]


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [Rest(host)]
