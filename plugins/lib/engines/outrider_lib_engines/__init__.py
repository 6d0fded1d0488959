"""What engines share: forms of a query, text out of markup, dates, and wrapped links."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from outrider import EngineError, Query, Reply, http_date

from .locales import language_header, market, region

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

__all__ = [
    "day",
    "epoch_seconds",
    "keywords",
    "language_header",
    "market",
    "no_rows",
    "page_of",
    "parameter",
    "region",
    "strip_html",
    "text_of",
]

_MAX_KEYWORDS = 12
_AGO = re.compile(r"(\d{1,4}) ?(min|h|d|w|mo|y)\w* ago")
_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "mo": 30, "y": 365}


def page_of(reply: Reply) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    return LexborHTMLParser(reply.text)


def text_of(node: "LexborNode | None") -> str:
    return " ".join(node.text().split()) if node else ""


def strip_html(markup: str | None) -> str:
    from selectolax.lexbor import LexborHTMLParser

    spaced = re.sub(
        r"(?=</?(?:\w+:)?(?:p|br|li|div|pre|title|h\d)\b)", " ", (markup or "")[:20_000]
    )
    return text_of(LexborHTMLParser(spaced).body)


def parameter(url: str, name: str) -> str | None:
    """Return a query parameter, decoded exactly once."""
    return parse_qs(urlsplit(url).query).get(name, [None])[0]


def no_rows() -> EngineError:
    """On a scraped page, no rows without a "no results" notice is a failure."""
    return EngineError("unreadable", "the page has neither results nor a no-results notice")


def day(value: str | float | None) -> date | None:
    """Read a date as services write it: ISO, RFC 822, `Jul 16, 2025`, `3 days ago`, or seconds."""
    if not value:
        return None
    with suppress(ValueError, OverflowError, OSError):
        if not isinstance(value, str):
            return datetime.fromtimestamp(value, UTC).date()
        text = value.strip()
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text[:10])
        if ago := _AGO.fullmatch(text):
            return (datetime.now(UTC) - timedelta(int(ago[1]) * _DAYS[ago[2]])).date()
        # Unlike strptime, this reads English month names in any locale.
        return day(http_date(text) or http_date(f"{text.replace(',', '')} 12:00"))
    return None


def keywords(text: str) -> str:
    """Return a question's telling words, for a service that wants every word to match."""
    from outrider_lib_core.evidence import telling_words

    return " ".join(telling_words(text)[:_MAX_KEYWORDS])


def epoch_seconds(query: Query) -> tuple[int, int] | None:
    """Return the first and the last second of the query's dates."""
    if not query.dates:
        return None
    first, last = ((each - date(1970, 1, 1)).days * 86400 for each in query.dates)
    return max(first, 0), max(last + 86399, 0)
