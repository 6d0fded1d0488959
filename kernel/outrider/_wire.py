"""An HTTP request and its reply, as plugins describe and read them."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ._errors import Json

MB = 1024 * 1024


@dataclass(frozen=True)
class Request:
    url: str
    params: Mapping[str, str | int | None] = field(default_factory=dict)
    """Added to the query string; a value of None is left out."""
    headers: Mapping[str, str] = field(default_factory=dict)
    method: str = "GET"
    body: bytes | None = None
    cookies: tuple[Json, ...] = ()
    """Browser cookies (name, value, domain, path, secure), sent only where they belong."""
    timeout: float = 30.0
    """Seconds for the whole exchange, redirects and body included."""
    max_bytes: int = 20 * MB
    """The largest body after decompression. A PDF may be five times this."""
    follow_redirects: bool = True
    trusted: bool = False
    """The operator configured this origin, so it may be a private address."""
    on_silence: Callable[[], object] | None = None
    """Called when a site has sent no headers for a few seconds. The request goes on."""


@dataclass(frozen=True)
class Reply:
    url: str
    """The address that answered, after redirects."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case."""
    body: bytes = b""
    cookies: tuple[Json, ...] = ()
    extras: Json = field(default_factory=dict)
    """What a browser adds: `screenshot`, `action_results`."""
    redirects: "tuple[Reply, ...]" = ()
    """The replies that led here, without their bodies."""

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        from w3lib.encoding import html_to_unicode

        return html_to_unicode(self.headers.get("content-type"), self.body, url=self.url)[1]

    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def retry_after(self) -> float | None:
        """The seconds that a `Retry-After` header asks us to wait."""
        value = self.headers.get("retry-after", "").strip()
        if value.isdecimal():
            return float(value[:9])
        when = http_date(value)
        return None if when is None else max(when - time.time(), 0.0)


def http_date(value: str) -> float | None:
    """Read a date as HTTP headers write it, into seconds since the epoch."""
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(value)
        return float(mktime_tz(parts)) if parts else None
    except (ValueError, OverflowError):
        return None
