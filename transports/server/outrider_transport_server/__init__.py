"""`outrider serve`: one port that carries every installed transport."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from outrider import Command, Host, Setting, hookimpl, lazy

API_TOKEN = Setting(
    "API_TOKEN", "", "The admin's bearer token; needed to serve off loopback.", True
)
API_TOKEN_FILE = Setting("API_TOKEN_FILE", "", "A file that holds that token.")
ALLOWED_HOSTS: Setting[tuple[str, ...]] = Setting(
    "ALLOWED_HOSTS", (), "Names by which the server may be reached, such as a reverse proxy's."
)
MAX_IN_FLIGHT = Setting("MAX_IN_FLIGHT", 16, "Tool calls that the server runs at once.")


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="default 127.0.0.1; any other needs a token"
    )
    parser.add_argument("--port", type=int, default=3333, help="default 3333")


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_transport_server.app:serve"), host)
    return [Command("serve", "Serve the installed transports over HTTP.", run, _flags, 70)]


@hookimpl
def settings() -> list[Setting[Any]]:
    return [API_TOKEN, API_TOKEN_FILE, ALLOWED_HOSTS, MAX_IN_FLIGHT]
