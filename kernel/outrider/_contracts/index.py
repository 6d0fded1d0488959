"""The index: passages by keyword and by vector. It is derived, and only finds candidates."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from .._errors import OutriderError
from .snapshot import Batch, Scope


@dataclass(frozen=True)
class IndexedPassage:
    key: int
    """That of its page."""
    start: int
    end: int
    terms: Sequence[str]
    """Ready for matching as they are; none holds a space."""


@dataclass(frozen=True)
class PageTerms:
    length: int
    """How many terms its passages have."""
    counts: Mapping[str, int]
    """How often they have each wanted term."""


@dataclass(frozen=True)
class KeywordCandidates:
    """Passages, and the exact counts by which they are ranked alike in every store."""

    passages: Sequence[IndexedPassage]
    pages: Mapping[int, PageTerms]
    """The page of each of those passages."""
    frequencies: Mapping[str, int]
    """How many passages of the scope have each wanted term."""
    total_pages: int
    total_passages: int
    total_terms: int


@dataclass(frozen=True)
class Embedding:
    key: int
    number: int
    """The passage's place among those of its page, from 0."""
    start: int
    end: int
    vector: Sequence[float]


@dataclass(frozen=True)
class Neighbour:
    key: int
    start: int
    end: int
    cosine: float


@dataclass(frozen=True)
class Backlog:
    pages: int
    next: Mapping[int, int]
    """Some of those pages, each with the number of its first passage that has no vector."""


def _no_vectors() -> OutriderError:
    message = "This store searches by keywords alone."
    return OutriderError("no_embeddings", message, "Use the lancedb store.", status=503)


class Index(Protocol):
    """Scopes are apart. An index that finds itself damaged empties what is, and raises
    `index_damaged`; it is then filled again.
    """

    holds_vectors: bool = False

    async def checkpoint(self, scope: Scope) -> str:
        """Return what the last `update` left; empty if there was none."""
        ...

    async def update(
        self,
        scope: Scope,
        added: Sequence[IndexedPassage],
        removed: Collection[int],
        *,
        expected: str,
        checkpoint: str,
    ) -> bool:
        """Add whole pages, remove others and set the checkpoint, all or nothing.

        Do nothing and return False unless the checkpoint is `expected`. A page that is there
        already is passed over.
        """
        ...

    async def keys(self, scope: Scope, after: str = "") -> Batch[int]: ...

    async def search(
        self, scope: Scope, terms: Sequence[str], only: Collection[int] | None, limit: int
    ) -> KeywordCandidates:
        """Return the passages that have any term and roughly score best, each once."""
        ...

    async def purge(self, scope: Scope) -> None:
        """Erase from the disk what `update` has removed."""
        ...

    async def clear(self, scope: Scope) -> None:
        """Erase all of a scope. This needs no free space."""
        ...

    async def compact(self, scope: Scope) -> None:
        """Make searches quick again after much writing."""
        return

    async def backlog(self, scope: Scope, model: str, limit: int) -> Backlog:
        """Return the pages that still lack vectors of this model."""
        return Backlog(0, {})

    async def add_vectors(self, scope: Scope, model: str, embeddings: Sequence[Embedding]) -> None:
        """Take each that is the next one that its page lacks, and pass over the others."""
        raise _no_vectors()

    async def nearest(
        self,
        scope: Scope,
        model: str,
        vector: Sequence[float],
        only: Collection[int] | None,
        limit: int,
    ) -> list[Neighbour]:
        """Return the closest passages, each once."""
        raise _no_vectors()
