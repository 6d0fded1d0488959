"""`outrider mcp`. The SDK turns stray output away from stdout while it serves."""

import os
import signal
from argparse import Namespace

import anyio
from mcp.server.stdio import stdio_server

from outrider import Caller, Host

from .server import build

_PARENT_CHECK_SECONDS = 3


async def _end_with_parent() -> None:
    """The input usually closes with the host, but another child of it may hold the pipe open."""
    parent = os.getppid()
    while os.getppid() == parent:  # noqa: ASYNC110
        await anyio.sleep(_PARENT_CHECK_SECONDS)
    # A thread is blocked reading the input, so an orderly return is not possible.
    os.kill(os.getpid(), signal.SIGTERM)


async def run(host: Host, options: Namespace) -> int:
    await host.grant(options.channel)
    host.reside()
    host.spawn(_end_with_parent)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    server = build(host, Caller.user(options.channel))
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
    return 0
