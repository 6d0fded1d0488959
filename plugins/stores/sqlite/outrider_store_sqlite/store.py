"""The three parts, put together."""

from functools import cached_property

from outrider import Archive, Host, Index, Records, Store

from .ledger import Ledger


class SqliteStore(Store):
    name = "sqlite"
    priority = 60

    def __init__(self, host: Host) -> None:
        self._host = host

    @property
    def archive(self) -> Archive:
        return self._host.shared(Ledger).archive

    @property
    def records(self) -> Records:
        return self._host.shared(Ledger).records

    @cached_property
    def index(self) -> Index:
        from .index import SqliteIndex

        return SqliteIndex(self._host.settings.data_dir)
