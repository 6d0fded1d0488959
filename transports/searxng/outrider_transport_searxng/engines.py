"""Which of our engines a request may ask."""

from outrider import Host, OutriderError, invalid
from outrider_lib_core.engines import allowed_engines, choose, engine_names


def named_engines(host: Host, names: list[str]) -> tuple[list[str], list[str]]:
    """Return our names of those that can be asked, and the client's names of the others."""
    allowed = allowed_engines(host) or host.engines
    usable = [name for name, each in host.engines.items() if name in allowed and not each.lacks()]
    ours = {name: "_".join(engine_names([name])) for name in names}
    missing = [name for name in names if ours[name] not in usable]
    if names and missing == names:
        message = f"engines: {', '.join(missing)[:200]} cannot be asked here."
        raise invalid(message, f"Leave it out, or choose from {', '.join(usable)}.")
    return [ours[name] for name in names if name not in missing], missing


async def direct_engines(host: Host, category: str, names: list[str]) -> list[str]:
    """A search that an Outrider relayed is not relayed again, so no ring of servers can loop."""
    relay = type(host.engines.get("searxng"))
    for engines in await choose(host, category, names):
        if direct := [engine.name for engine in engines if not isinstance(engine, relay)]:
            return direct
    message = "This Outrider has only SearXNG instances to ask, and one may be itself."
    hint = "Point searxng_url at a real SearXNG."
    raise OutriderError("loop_detected", message, hint, status=508)
