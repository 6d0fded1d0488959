"""Which engines a search asks first, and which only when those fall short."""

from collections.abc import Sequence

from outrider import Engine, Host, OutriderError, invalid, nearest

from . import providers
from .names import allowed_engines, engine_names


async def choose(host: Host, category: str | None, named: Sequence[str]) -> list[list[Engine]]:
    """Return the engines in rounds. Named engines are the only ones. No category means all."""
    added = await providers.engines(host)
    engines = host.engines | {engine.name: engine for engine in added}
    names = engine_names(named) or allowed_engines(host)
    for name in names:
        if name not in engines:
            raise invalid(
                f"No engine named {name[:40]!r} is installed.", nearest(name[:40], engines)
            )
    listed = [engines[name] for name in names]
    if engine_names(named):
        return [listed]
    if listed:
        rounds = [[e for e in listed if category in (None, *e.categories)] or listed]
    else:
        usable = [
            e for e in host.engines.values() if category in (None, *e.categories) and not e.lacks()
        ]
        rounds = [
            [e for e in usable if e.role == "default"],
            *([e] for e in usable if e.role == "fallback"),
        ]
    first = [engine for engine in added if category in (None, *engine.categories)]
    later = ([e for e in each if e not in first and not (first and e.lacks())] for each in rounds)
    if found := [*([engine] for engine in first), *filter(None, later)]:
        return found
    message = f"No engine for the category {category} can be used."
    raise OutriderError("not_installed", message, "See `outrider plugins`.", status=503)
