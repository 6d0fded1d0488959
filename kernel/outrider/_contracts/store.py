"""A store is three parts. Several processes may use it at once, perhaps across a network."""

from typing import Protocol

from .archive import Archive
from .index import Index
from .part import Part
from .queue import Queue
from .records import Records


class Store(Part, Protocol):
    @property
    def archive(self) -> Archive: ...

    @property
    def index(self) -> Index: ...

    @property
    def records(self) -> Records: ...

    @property
    def location(self) -> str | None:
        """Where it keeps things, in words that hold no secret, if not in the data folder."""
        return None

    @property
    def queue(self) -> Queue | None:
        """Its own way to hand due records to workers. Without one, each process looks for them."""
        return None
