"""The `search` tool."""

from typing import Any

from outrider import Host, Setting, Tool, hookimpl

from .definition import SEARCH
from .settings import ENGINE_TIMEOUT, ENGINES, url_setting


@hookimpl
def tools() -> list[Tool]:
    return [SEARCH]


@hookimpl
def settings(host: Host) -> list[Setting[Any]]:
    declared = [name for name in host.engines if name != "searxng"]
    return [ENGINES, ENGINE_TIMEOUT, *map(url_setting, declared)]
