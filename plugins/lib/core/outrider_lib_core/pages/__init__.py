"""From an address to a stored snapshot. Start at `read`."""

from .addresses import Domains, page_key, without_tracking
from .freshness import describe_change, timestamp
from .reader import read, recall, snapshot_by_hash
from .request import PageRequest, PageResult, login_path, scope_for
from .tiers import fetch_file

__all__ = [
    "Domains",
    "PageRequest",
    "PageResult",
    "describe_change",
    "fetch_file",
    "login_path",
    "page_key",
    "read",
    "recall",
    "scope_for",
    "snapshot_by_hash",
    "timestamp",
    "without_tracking",
]
