"""The parts, put together. The driver is imported only when one is used."""

from functools import cached_property
from typing import TYPE_CHECKING

from outrider import Archive, Host, Index, Queue, Records, Store

if TYPE_CHECKING:
    from .database import Database


class PostgresStore(Store):
    name = "postgres"
    priority = 90

    def __init__(self, host: Host) -> None:
        self._host = host

    @property
    def _database(self) -> "Database":
        from .database import Database

        return self._host.shared(Database)

    @property
    def location(self) -> str:
        return self._database.location

    @cached_property
    def archive(self) -> Archive:
        from .archive import PostgresArchive

        return PostgresArchive(self._database)

    @cached_property
    def records(self) -> Records:
        from .records import PostgresRecords

        return PostgresRecords(self._database)

    @cached_property
    def index(self) -> Index:
        from .index import PostgresIndex

        return PostgresIndex(self._database)

    @cached_property
    def queue(self) -> Queue:
        from .queue import PostgresQueue

        return PostgresQueue(self._host, self._database)
