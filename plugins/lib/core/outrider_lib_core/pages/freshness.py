"""How long a copy of a page may answer, and how a newer one differs."""

import re
import time
from collections import Counter
from collections.abc import Mapping

from outrider import Json, Page, http_date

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


def timestamp(seconds: float) -> str:
    """Write a time as replies carry it, in UTC."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))


def describe_change(old: Page, new: Page) -> Json:
    if old.content_hash == new.content_hash:
        return {"changed": False}
    before, after = (Counter(filter(None, page.markdown.split("\n"))) for page in (old, new))
    added, removed = (after - before).total(), (before - after).total()
    summary = f"{added} lines added, {removed} removed" if added or removed else "lines moved"
    return {"changed": True, "previous_hash": old.content_hash, "diff_summary": summary}
