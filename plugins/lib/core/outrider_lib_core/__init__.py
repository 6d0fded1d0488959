"""What tools build on: `pages`, `evidence`, `engines`, `index` and `sandbox`.

This module loads at every start, so it imports none of them.
"""

from typing import Any

from outrider import Host, Setting, hookimpl

from . import settings as _settings

_DECLARE_THEIR_OWN = ("searxng", "ddgs", "feeds")


@hookimpl(specname="settings")
def declared_settings(host: Host) -> list[Setting[Any]]:
    own = [value for value in vars(_settings).values() if isinstance(value, Setting)]
    engines = [name for name in host.engines if name not in _DECLARE_THEIR_OWN]
    return [*own, *map(_settings.url_setting, engines)]
