"""How long a copy of a page may answer, and how a newer one differs."""

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from outrider import Json, Page, Reply, http_date

from .request import PageResult

_PERMANENT, _PERMANENT_SECONDS = (301, 308), 365 * 86400.0
_CLOCK_SKEW_SECONDS = 5.0
_MAX_AGE = re.compile(r'(?<![\w-])max-age\s*=\s*"?(-?\d{1,12})')


def may_store(headers: Mapping[str, str]) -> bool:
    return "no-store" not in headers.get("cache-control", "").lower()


def lifetime(headers: Mapping[str, str], default: float) -> float:
    control = headers.get("cache-control", "").lower()
    if re.search(r"no-store|no-cache(?!\s*=)", control):
        return 0.0
    if found := _MAX_AGE.search(control):
        age = headers.get("age", "")
        return int(found[1]) - (int(age[:12]) if age.isdecimal() else 0)
    if "expires" in headers:
        now = http_date(headers.get("date", "")) or time.time()
        return (http_date(headers["expires"]) or now) - now
    return default


def redirect_lifetime(redirects: Sequence[Reply], default: float) -> float:
    """A chain holds as long as its shortest-lived redirect."""
    lifetimes = (
        lifetime(hop.headers, _PERMANENT_SECONDS if hop.status in _PERMANENT else default)
        for hop in redirects
    )
    return min(lifetimes, default=default)


def is_fresh(page: Page) -> bool:
    """A copy from the future was stored under a wrong clock, and its age is unknown."""
    return page.fetched_at - _CLOCK_SKEW_SECONDS <= time.time() < page.fresh_until


def timestamp(seconds: float) -> str:
    """Write a time as replies carry it, in UTC."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))


def describe_change(found: PageResult) -> Json:
    """Say how a page that the site was asked for differs from the copy before it."""
    if found.previous is None or found.baseline in (None, found.page.markdown):
        return {"changed": False}
    texts = found.baseline or "", found.page.markdown
    before, after = (Counter(filter(None, text.split("\n"))) for text in texts)
    added, removed = (after - before).total(), (before - after).total()
    summary = f"{added} lines added, {removed} removed" if added or removed else "lines moved"
    return {"changed": True, "previous_hash": found.previous.content_hash, "diff_summary": summary}
