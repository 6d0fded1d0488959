"""`outrider serve`: one port that carries every installed transport."""

from argparse import ArgumentParser
from functools import partial

from outrider import Command, Host, hookimpl, lazy


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--port", type=int, default=3333, help="default 3333")


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_lib_server.serving:serve"), host)
    return [Command("serve", "Serve the installed transports over HTTP.", run, _flags, 70)]
