"""The way of a page: a tier fetches it, and an extractor turns it into a document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from .._errors import Json, invalid
from .._wire import Reply, Request
from .part import Part


@dataclass(frozen=True)
class Visit:
    request: Request
    actions: Sequence[Json] = ()
    screenshot: bool = False
    login: Json | None = None
    """A browser's saved state: cookies and local storage."""
    wait: float = 0.0
    """Seconds to let the page's scripts run on, before the actions."""
    full_page: bool = False
    """The screenshot shows the page's whole length."""


class FetchTier(Part, Protocol):
    """One way to get a page. Tiers are tried in order of priority, so the cheapest is lowest."""

    kind: str = "http"
    """What replies show as `fetch_method`."""
    impersonates: bool = False
    """Sites take it for a browser, so it is tried where a plain client is refused."""
    renders: bool = False
    """It runs a page's scripts, and takes actions and screenshots."""

    async def fetch(self, visit: Visit) -> Reply:
        """Return the reply whatever its status. Every connection must pass `host.guard`."""
        ...


@dataclass(frozen=True)
class Document:
    markdown: str
    title: str = ""
    metadata: Json = field(default_factory=dict)
    links: Sequence[str] = ()
    """Every link of the whole document, not only of the markdown."""
    images: Sequence[str] = ()
    omitted: dict[str, int] = field(default_factory=dict)
    """Characters left out, by kind."""
    redirect: str | None = None
    """The page only sends its reader on, to this address."""
    wall: Literal["challenge", "error", "shell"] | None = None
    """What was served is a bot check, an error page, or a frame that only scripts would fill."""
    anchors: Mapping[str, int] = field(default_factory=dict)
    """From what may follow `#` in the address to the offset in `markdown` where its block starts."""
    frames: Sequence[str] = ()
    """The frames that hold its content. They are read too, and their text follows its own."""
    warnings: Sequence[str] = ()
    """Sentences that a reader must know, such as that pages are missing. They are stored with it."""


@dataclass(frozen=True)
class View:
    """Which part of a page to extract."""

    scope: Literal["main", "page"] = "main"
    selector: str | None = None
    exclude: str | None = None
    """A CSS selector for the elements to leave out."""

    def refuse_selector(self) -> None:
        """For an extractor of anything but HTML."""
        if self.selector:
            raise invalid("A selector needs an HTML page.", "Leave out the selector.")


class Extractor(Part, Protocol):
    version: int = 1
    """Raise it whenever a page's markdown changes, so that this is not taken for the site's doing."""

    def accepts(self, reply: Reply) -> bool:
        """Decide by what was served, not by the address."""
        ...

    async def extract(self, reply: Reply, view: View) -> Document: ...
