"""The Model Context Protocol."""

from functools import partial

from outrider import Command, Host, hookimpl, lazy


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_transport_mcp.stdio:run"), host)
    return [Command("mcp", "Serve MCP on standard input and output.", run, priority=70)]
