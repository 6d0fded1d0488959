"""Search engines: each describes a request and parses a reply."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, Protocol, TypeVar

import anyio

from .._wire import Reply, Request
from .part import Part

T = TypeVar("T")
Send = Callable[[Request], Awaitable[Reply]]
Failure = Literal["blocked", "decoy", "rate_limited", "unreadable", "rejected", "unavailable"]


@dataclass(frozen=True)
class Query:
    """What to ask. All but `text` is a hint: the search tool applies the filters again."""

    text: str
    limit: int = 10
    category: str = "general"
    language: str | None = None
    """Two lower-case letters."""
    country: str | None = None
    """Two upper-case letters."""
    since: date | None = None
    until: date | None = None
    sites: tuple[str, ...] = ()

    @property
    def with_sites(self) -> str:
        """The text with `site:` operators, for engines that know them."""
        sites = " OR ".join(f"site:{site}" for site in self.sites)
        return f"{self.text} ({sites})" if len(self.sites) > 1 else f"{self.text} {sites}".strip()

    @property
    def dates(self) -> tuple[date, date] | None:
        """The first and the last day, if either was given."""
        given = self.since or self.until
        return (
            (self.since or date(1900, 1, 1), self.until or date.today() + timedelta(1))
            if given
            else None
        )

    def admits(self, hit: "Hit") -> bool:
        """Say whether a hit is undated or within the dates."""
        return not (self.dates and hit.published) or self.dates[0] <= hit.published <= self.dates[1]

    @property
    def period(self) -> str | None:
        """The shortest of day, week, month and year that reaches back to `since`."""
        if self.since is None:
            return None
        days = (date.today() - self.since).days
        periods = {"day": 1, "week": 7, "month": 31, "year": 366}
        return next((name for name, length in periods.items() if days <= length), None)


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str = ""
    published: date | None = None
    image_url: str | None = None
    thumbnail_url: str | None = None
    width: int | None = None
    height: int | None = None


class EngineError(Exception):
    """The engine gave no usable answer. An answer without rows is an empty list instead.

    `skipped` says that the service was not asked, so the failure does not count against it.
    """

    def __init__(
        self,
        kind: Failure,
        message: str,
        *,
        hint: str = "",
        retry_after: float | None = None,
        skipped: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.hint = hint
        self.retry_after = retry_after
        self.skipped = skipped


class Engine(Part, Protocol):
    """Subclass this and write `request` and `parse`, or `search` if one request is not enough."""

    categories: Sequence[str] = ("general",)
    scraped: bool = False
    """It serves pages meant for browsers, so it is asked as one."""
    interval: float = 0.0
    """The least seconds between two requests."""
    quota: tuple[str, int] | None = None
    """A name, and the requests a minute that all engines with that name may make together."""
    limit_hint: str = ""
    """What the user can do when the service blocks or limits us."""
    domains: Sequence[str] = ()
    """Its service's. While this engine rests, `send` refuses them to engines of other services."""
    role: Literal["default", "fallback", "on_request"] = "default"
    probe: str = "python"
    """A query that it must find something for."""

    def request(self, query: Query) -> Request:
        raise TypeError(f"{self.name} must define request and parse, or search")

    def parse(self, reply: Reply) -> list[Hit]:
        raise TypeError(f"{self.name} must define request and parse, or search")

    def instance(self, name: str, url: str) -> "Engine | None":
        """Return this engine at another address, if it is software that anyone can host."""
        return None

    def check(self, reply: Reply) -> None:
        """Raise for a failed reply. Extend it where the service has signals of its own."""
        status = reply.status
        if status == 429:
            raise EngineError("rate_limited", "HTTP 429", retry_after=reply.retry_after)
        if status >= 500:
            raise EngineError("unavailable", f"HTTP {status}", retry_after=reply.retry_after)
        if status >= 400:
            raise EngineError("blocked" if status == 403 else "rejected", f"HTTP {status}")

    def pause(self, reply: Reply) -> float:
        """Return the seconds that the service asks for before the next request."""
        return 0.0

    def read(self, reply: Reply) -> list[Hit]:
        return self.read_with(reply, self.parse)

    def read_with(self, reply: Reply, parse: Callable[[Reply], T]) -> T:
        """Check and parse; a reply of another shape than expected is `unreadable`."""
        try:
            self.check(reply)
            return parse(reply)
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
            message = f"the reply has an unknown layout ({type(error).__name__})"
            raise EngineError("unreadable", message) from error

    async def search(self, query: Query, send: Send) -> list[Hit]:
        return await anyio.to_thread.run_sync(self.read, await send(self.request(query)))
