"""The default store: archive and records in SQLite, passages and their vectors in LanceDB."""

from outrider import Host, Store, hookimpl


@hookimpl
def stores(host: Host) -> list[Store]:
    from .store import LanceStore

    return [LanceStore(host)]
