"""The small store: archive and records in one SQLite file, and a keyword index in FTS5."""

from outrider import Host, Store, hookimpl


@hookimpl
def stores(host: Host) -> list[Store]:
    from .store import SqliteStore

    return [SqliteStore(host)]
