"""From an address to a stored snapshot, for every tool that reads pages. Start at `reader.read`."""

from outrider import Setting, hookimpl

CACHE_TTL = Setting(
    "CACHE_TTL", 3600.0, "Seconds that a search reply, or a page that states no lifetime, is fresh."
)
TIER_MEMORY = Setting(
    "TIER_MEMORY", 86400.0, "Seconds to remember that a site needs a costlier way of fetching."
)


@hookimpl
def settings() -> list[Setting[float]]:
    return [CACHE_TTL, TIER_MEMORY]
