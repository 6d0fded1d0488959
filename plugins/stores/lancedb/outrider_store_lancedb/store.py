"""The three parts, put together."""

import platform
from functools import cached_property
from importlib import import_module

from outrider import Archive, Host, Index, Records, Store
from outrider_store_sqlite.ledger import Ledger


class LanceStore(Store):
    name = "lancedb"
    priority = 40

    def __init__(self, host: Host) -> None:
        self._host = host

    def lacks(self) -> str | None:
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return None
        if import_module("numpy._core._multiarray_umath").__cpu_features__.get("AVX2"):
            return None
        return "a processor with AVX2, so SQLite searches in its place, by keywords alone"

    @property
    def archive(self) -> Archive:
        return self._host.shared(Ledger).archive

    @property
    def records(self) -> Records:
        return self._host.shared(Ledger).records

    @cached_property
    def index(self) -> Index:
        from outrider_store_sqlite.index import SqliteIndex

        from .index import LanceIndex

        # Importing LanceDB would kill the process there.
        kind = SqliteIndex if self.lacks() else LanceIndex
        return kind(self._host.settings.data_dir)
