"""The Model Context Protocol, on standard input and output and at /mcp."""

from argparse import ArgumentParser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from outrider import Command, Host, Transport, hookimpl, lazy


class Mcp(Transport):
    name = "mcp"

    def __init__(self, host: Host) -> None:
        self._host = host

    @asynccontextmanager
    async def routes(self) -> AsyncIterator[Sequence[Any]]:
        import anyio
        from starlette.routing import Route

        from outrider_transport_server.gate import OPEN

        from .http import Endpoint

        async with anyio.create_task_group() as tasks:
            endpoint = Endpoint(self._host, tasks)
            # It refuses callers itself, so that a client can read why the server is unavailable.
            yield [Route(path, endpoint, name=OPEN) for path in ("/mcp", "/mcp/")]
            tasks.cancel_scope.cancel()


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("--channel", default="", help="serve this channel's tools")


@hookimpl
def transports(host: Host) -> list[Transport]:
    return [Mcp(host)]


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_transport_mcp.stdio:run"), host)
    return [Command("mcp", "Serve MCP on standard input and output.", run, _flags, 70)]
