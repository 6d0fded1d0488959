"""The ledger: every page and record in one SQLite file, with keyword search."""

from outrider import Host, Setting, Store, hookimpl

CACHE_MAX_MB = Setting(
    "CACHE_MAX_MB", 1000.0, "Megabytes of page text to keep; the oldest unwatched pages go first."
)


@hookimpl
def stores(host: Host) -> list[Store]:
    from .store import SqliteStore

    return [SqliteStore(host)]


@hookimpl
def settings() -> list[Setting[float]]:
    return [CACHE_MAX_MB]
