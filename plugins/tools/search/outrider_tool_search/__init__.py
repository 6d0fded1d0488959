"""The `search` tool."""

from outrider import Tool, hookimpl

from .definition import SEARCH


@hookimpl
def tools() -> list[Tool]:
    return [SEARCH]
