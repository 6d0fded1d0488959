"""Which engines a search asks first, and which only when those fall short."""

from collections.abc import Sequence

from outrider import Engine, Host, OutriderError, invalid, nearest

from .settings import ENGINES


async def choose(
    host: Host, category: str | None, named: Sequence[str]
) -> tuple[list[Engine], list[Engine]]:
    """Engines that were named are the only ones, whatever their role. No category means all."""
    engines = host.engines
    names = [
        name
        for entry in named or host.settings[ENGINES]
        for name in entry.replace(",", " ").split()
    ]
    names = list(dict.fromkeys(name.lower().replace("-", "_") for name in names))
    for name in names:
        if name not in engines:
            raise invalid(
                f"No engine named {name[:40]!r} is installed.", nearest(name[:40], engines)
            )
    if named and names:
        return [engines[name] for name in names], []
    if names:
        listed = [engines[name] for name in names]
        return [engine for engine in listed if category in engine.categories] or listed, []
    usable = [e for e in engines.values() if category in (None, *e.categories) and not e.lacks()]
    first, later = ([e for e in usable if e.role == role] for role in ("default", "fallback"))
    if not first and not later:
        message = f"No engine for the category {category} can be used."
        raise OutriderError("not_installed", message, "See `outrider plugins`.", status=503)
    return (first, later) if first else (later, [])
