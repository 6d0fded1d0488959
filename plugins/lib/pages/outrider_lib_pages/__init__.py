"""From an address to a stored snapshot, for every tool that reads pages."""

from outrider import Setting, hookimpl

from .addresses import Domains, page_key, without_tracking
from .asking import Ask, Read, login_path, shelf_for
from .freshness import CACHE_TTL, describe_change, timestamp
from .reader import read, recall, snapshot_by_hash
from .tiers import TIER_MEMORY

__all__ = [
    "CACHE_TTL",
    "Ask",
    "Domains",
    "Read",
    "describe_change",
    "login_path",
    "page_key",
    "read",
    "recall",
    "shelf_for",
    "snapshot_by_hash",
    "timestamp",
    "without_tracking",
]


@hookimpl
def settings() -> list[Setting[float]]:
    return [CACHE_TTL, TIER_MEMORY]
