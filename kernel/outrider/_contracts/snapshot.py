"""A stored page, whose it is, and how stored pages are picked and listed."""

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from .._errors import Json
from .page import Document

T = TypeVar("T")


def content_hash(markdown: str) -> str:
    return hashlib.sha256(markdown.encode()).hexdigest()


@dataclass(frozen=True)
class Scope:
    """Whose pages, fetched how. Nothing in one scope answers for another."""

    owner: str = ""
    """Empty for the user; otherwise a channel."""
    access: str = ""
    """Empty for pages that anyone can get; otherwise it stands for the credentials used."""


@dataclass(frozen=True)
class PageDetails:
    """What is known of a page besides its text. Each field is plain JSON."""

    method: str = "import"
    """The `kind` of the tier that fetched it."""
    rendered: bool = False
    """Its scripts were run."""
    extractor: str = ""
    """The name and version of the extractor that wrote the markdown, if known."""
    status: int = 200
    lifetime: float = 0.0
    validators: Mapping[str, str] = field(default_factory=dict)
    """The request headers that ask the site whether this copy still holds."""
    metadata: Json = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    omitted: Mapping[str, int] = field(default_factory=dict)
    anchors: Mapping[str, int] = field(default_factory=dict)
    """From an element's id to the offset in the markdown where its block starts."""
    warnings: list[str] = field(default_factory=list)
    """What the extractor says that a reader must know, such as that pages are missing."""

    @property
    def is_html(self) -> bool:
        """Every extractor but that for HTML names the kind of its document."""
        return "content_type" not in self.metadata

    @classmethod
    def of(cls, document: Document, **others: Any) -> Self:
        """Return what an extractor found, with `others` that say how the page was got."""
        return cls(
            metadata=document.metadata,
            links=list(document.links),
            images=list(document.images),
            omitted=document.omitted,
            anchors=dict(document.anchors),
            warnings=list(document.warnings),
            **others,
        )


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
    details: PageDetails = field(default_factory=PageDetails)

    @cached_property
    def content_hash(self) -> str:
        return content_hash(self.markdown)

    @property
    def is_zip(self) -> bool:
        """Release 0.1.0 took the bytes of an Office file for its text, and stored them."""
        return self.markdown.startswith("PK\x03\x04")

    @property
    def key(self) -> int:
        return page_index_key(self.url, self.title, self.content_hash)


def page_index_key(url: str, title: str, markdown_hash: str) -> int:
    """Name a page in an index by what it says, so that no index can answer for another page."""
    return int(content_hash(f"{url}\n{markdown_hash}\n{title}")[:16], 16) >> 1


@dataclass(frozen=True)
class Filter:
    url_pattern: str | None = None
    """A glob over the whole URL, in any case; only `*` is special."""
    since: float | None = None


@dataclass(frozen=True)
class Batch(Generic[T]):
    """Part of a long list. Pass `next` as `after` to get the following part."""

    items: Sequence[T]
    next: str | None = None


async def each_of(read: Callable[[str], Awaitable[Batch[T]]]) -> AsyncIterator[T]:
    """Go through all of a list, as in `each_of(partial(archive.keys, scope, where))`."""
    after: str | None = ""
    while after is not None:
        batch = await read(after)
        for item in batch.items:
            yield item
        after = batch.next
