"""What tools build on: `pages`, `evidence`, `engines`, `index` and `sandbox`.

This module loads at every start, so it imports none of them.
"""

from functools import partial
from typing import Any

from outrider import Command, Host, Setting, Task, Worker, hookimpl, lazy

from . import settings as _settings

_DECLARE_THEIR_OWN = ("searxng", "ddgs", "feeds")


@hookimpl(specname="settings")
def declared_settings(host: Host) -> list[Setting[Any]]:
    own = [value for value in vars(_settings).values() if isinstance(value, Setting)]
    engines = [name for name in host.engines if name not in _DECLARE_THEIR_OWN]
    return [*own, *map(_settings.url_setting, engines)]


@hookimpl(specname="commands")
def declared_commands(host: Host) -> list[Command]:
    summaries = {
        "logout": "Remove the stored login.",
        "secret": "Print the secret that signs webhooks.",
    }
    return [
        Command(name, summary, partial(lazy(f"{__name__}.commands:{name}"), host), priority=81)
        for name, summary in summaries.items()
    ]


@hookimpl
def tasks(host: Host) -> list[Task]:
    run = partial(lazy(f"{__name__}.pages.background:run_due"), host)
    # One at a time, since a model uses every core.
    return [Task("index", run, at_once=min(1, host.settings[_settings.WORKER_CONCURRENCY]))]


@hookimpl
def workers(host: Host) -> list[Worker]:
    return [Worker("credentials", partial(lazy(f"{__name__}.credentials:take_files"), host))]
