"""The pool of engines: which to ask, how to ask them politely, and how healthy each is."""

from typing import Any

from outrider import Host, Setting, hookimpl

from .options import ENGINE_TIMEOUT, ENGINES, url_setting

_DECLARE_THEIR_OWN = ("searxng", "ddgs", "feeds")


@hookimpl
def settings(host: Host) -> list[Setting[Any]]:
    origins = [url_setting(name) for name in host.engines if name not in _DECLARE_THEIR_OWN]
    return [ENGINES, ENGINE_TIMEOUT, *origins]
