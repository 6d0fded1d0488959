"""The archive: snapshots, their history, redirects, pins and quotas."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from .snapshot import Batch, Filter, Page, Scope


@dataclass(frozen=True)
class Source:
    """What the site served, from which a later extractor can write the page again."""

    content_type: str
    body: bytes


@dataclass(frozen=True)
class Redirect:
    scope: Scope
    view: str
    url: str
    target: str
    fresh_until: float


@dataclass(frozen=True)
class Version:
    """One entry of a URL's history."""

    scope: Scope
    page: Page
    seen_at: float
    """When it was first seen."""
    order: float
    """Like `seen_at`, but it rises even if the clock is set back."""
    current: bool
    source: Source | None = None


@dataclass(frozen=True)
class Pin:
    owner: str
    holder: str
    content_hash: str


Entry = Version | Redirect | Pin


@dataclass(frozen=True)
class Address:
    url: str
    target: str
    """The page that it leads to: itself, unless it redirected."""


@dataclass(frozen=True)
class Changes:
    keys: Sequence[int] | None
    """The pages that came or went. None if the position is not, or no longer, this archive's."""
    position: str
    """Where these changes end; without `keys`, where all changes end."""
    more: bool = False


@dataclass(frozen=True)
class ArchiveStats:
    urls: int
    snapshots: int
    size: int
    """Bytes of markdown."""
    oldest: float | None
    newest: float | None


@dataclass(frozen=True)
class PageUsage:
    """All that is kept of one address, in any scope or view. Its title and time are the latest."""

    url: str
    title: str
    snapshots: int
    size: int
    """Bytes of markdown."""
    fetched_at: float


@runtime_checkable
class MeasuredArchive(Protocol):
    """An archive may also have this. One that does not is measured by reading its `dump`."""

    async def usage(self, owner: str, prefix: str, after: str = "") -> Batch[PageUsage]:
        """Return each address that starts with exactly `prefix` and has a snapshot."""
        ...


class Archive(Protocol):
    """Every method is atomic, and may be called again after a failure."""

    async def save(
        self,
        scope: Scope,
        page: Page,
        *,
        redirect: Redirect | None = None,
        source: Source | None = None,
        quota: float = math.inf,
    ) -> list[str]:
        """Make `page` the current one of its URL, whatever its time; return the URLs evicted.

        The address of `redirect` keeps its history, and from now on leads here. Past `quota`
        bytes the owner loses sources, then history, the longest first, and then the oldest
        pages; never this page, a pinned snapshot, or anything of another owner. A page that is
        larger than the quota makes no room, and is the first to go.
        """
        ...

    async def withdraw(self, scope: Scope, urls: Collection[str]) -> None:
        """Leave these addresses with no current page or redirect. Their history stays."""
        ...

    async def pin(self, owner: str, holder: str, hashes: Collection[str]) -> None:
        """Keep these snapshots and their sources from eviction, in place of the holder's last."""
        ...

    async def page(self, scope: Scope, url: str, view: str = "") -> Page | None:
        """Return the current page. Through a redirect, it is fresh only as long as that is."""
        ...

    async def snapshots(self, scope: Scope, hash_prefix: str) -> list[Page]:
        """Return up to 50 snapshots whose hash starts so, newest first.

        Of their details, only `extractor` need be filled.
        """
        ...

    async def source(self, scope: Scope, page: Page) -> Source | None:
        """Return what a current or pinned snapshot was extracted from, if that is still kept."""
        ...

    async def history(self, scope: Scope, url: str, after: str = "") -> Batch[Version]:
        """Return the main view's versions of a URL, and of where it redirects, newest first."""
        ...

    async def newest(self, scope: Scope, where: Filter, limit: int) -> list[Page]:
        """Return current pages, in the main view."""
        ...

    async def stats(self, scope: Scope) -> ArchiveStats: ...

    async def keys(self, scope: Scope, where: Filter, after: str = "") -> Batch[int]:
        """Return the `key` of each current page in the main view."""
        ...

    async def pages(self, scope: Scope, keys: Collection[int]) -> dict[int, Page]:
        """Return those of the pages that are current."""
        ...

    async def changes(self, scope: Scope, position: str, limit: int) -> Changes:
        """Return what happened to the scope's `keys` since a position that this once gave.

        No other archive knows that position, nor a backup of this one from before it.
        """
        ...

    async def owners(self, after: str = "") -> Batch[str]:
        """Return everyone who has a page, current or not."""
        ...

    async def addresses(self, owner: str, where: Filter, after: str = "") -> Batch[Address]:
        """Return every address of which anything is kept, in any scope or view of the owner."""
        ...

    async def remove(self, owner: str, urls: Collection[str]) -> None:
        """Erase all that is kept of these addresses, from a local disk too, even a full one."""
        ...

    async def dump(self, owner: str | None, after: str = "") -> Batch[Entry]:
        """Return all that an owner has, or everyone, in an order that `load` takes."""
        ...

    async def load(self, entries: Sequence[Entry]) -> None:
        """Add what is missing. Nothing newer is replaced, and nothing is evicted."""
        ...

    async def check(self, *, thorough: bool = False) -> None:
        """Raise `store_unavailable` if the archive is damaged or cannot be reached."""
        ...
