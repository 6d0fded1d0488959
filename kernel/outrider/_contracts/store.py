"""The store: pages, their snapshots, and small records that plugins keep."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from .._errors import Json
from .part import Part


def content_hash(markdown: str) -> str:
    return hashlib.sha256(markdown.encode()).hexdigest()


@dataclass(frozen=True)
class Scope:
    """Whose pages, fetched how. Nothing on one shelf answers for another."""

    owner: str = ""
    """Empty for the user; otherwise a channel."""
    access: str = ""
    """Empty for pages that anyone can get; otherwise it stands for the credentials used."""


@dataclass(frozen=True)
class Page:
    """A snapshot, with the address and time at which it was seen."""

    url: str
    title: str
    markdown: str
    fetched_at: float
    fresh_until: float = 0.0
    view: str = ""
    """Empty for the main content, which alone is searched."""
    details: Json = field(default_factory=dict)

    @cached_property
    def content_hash(self) -> str:
        return content_hash(self.markdown)


@dataclass(frozen=True)
class Filter:
    url_pattern: str | None = None
    """A glob over the whole URL, in any case; only `*` is special."""
    since: float | None = None


@dataclass(frozen=True)
class Match:
    """A page that a search found, and the stretch of its markdown that matched."""

    page: Page
    score: float
    start: int
    end: int


class Store(Part, Protocol):
    """Several processes may use one data folder at once; every method is atomic."""

    async def save(self, scope: Scope, page: Page, alias: str | None = None) -> None:
        """Make `page` the current one of its URL, and of the `alias` that redirected to it."""
        ...

    async def page(self, scope: Scope, url: str, view: str = "") -> Page | None: ...

    async def snapshots(self, scope: Scope, hash_prefix: str) -> list[Page]:
        """Return the snapshots whose hash starts so, newest first."""
        ...

    async def history(self, scope: Scope, url: str) -> list[Page]:
        """Return each version of a URL with the time that it was first seen, newest first."""
        ...

    async def urls(self, scope: Scope, where: Filter, limit: int | None = None) -> list[str]:
        """Return the stored URLs, newest first."""
        ...

    async def keyword(self, scope: Scope, query: str, where: Filter, limit: int) -> list[Match]:
        """Return the pages that best match the words of `query`, each once."""
        ...

    async def nearest(self, scope: Scope, text: str, where: Filter, limit: int) -> list[Match]:
        """Return the pages closest in meaning; raise `no_embeddings` if that cannot be done."""
        ...

    async def unembedded(self, scope: Scope) -> int:
        """Count the pages that `nearest` cannot find yet."""
        return 0

    async def remove(self, owner: str, urls: Sequence[str] | Filter) -> int:
        """Erase pages and their history from every shelf of `owner`, and from the disk."""
        ...

    async def stats(self, scope: Scope) -> Json: ...

    async def get(self, owner: str, kind: str, key: str) -> Json | None: ...

    async def update(
        self,
        owner: str,
        kind: str,
        key: str,
        change: Callable[[Json | None], Json | None],
        ttl: float | None = None,
    ) -> Json | None:
        """Replace a record by `change(record)` in one transaction; None stands for no record."""
        ...

    async def records(self, owner: str | None, kind: str) -> list[Json]:
        """Return the records of a kind, oldest first; of every owner if `owner` is None."""
        ...

    async def forget(self, owner: str, kind: str | None = None) -> None:
        """Delete an owner's records of one kind, or of all."""
        ...

    async def put(
        self, owner: str, kind: str, key: str, value: Json | None, ttl: float | None = None
    ) -> None:
        await self.update(owner, kind, key, lambda _: value, ttl)
