"""From an address to a stored snapshot. Start at `read`."""

from ..progress import report_progress, reporting_to
from .addresses import Domains, page_key, without_tracking
from .background import index_soon
from .baseline import baseline
from .extraction import extract, parse_in_sandbox
from .failures import PageStatusError
from .freshness import describe_change, timestamp
from .memory import Memory, forget_memory, memory_of
from .reader import read, recall, snapshot_by_hash
from .request import LOGIN, PageRequest, PageResult, login_path, scope_for
from .tiers import fetch_file

__all__ = [
    "LOGIN",
    "Domains",
    "Memory",
    "PageRequest",
    "PageResult",
    "PageStatusError",
    "baseline",
    "describe_change",
    "extract",
    "fetch_file",
    "forget_memory",
    "index_soon",
    "login_path",
    "memory_of",
    "page_key",
    "parse_in_sandbox",
    "read",
    "recall",
    "report_progress",
    "reporting_to",
    "scope_for",
    "snapshot_by_hash",
    "timestamp",
    "without_tracking",
]
