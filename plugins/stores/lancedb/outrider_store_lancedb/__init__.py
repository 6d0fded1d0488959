"""The default store: the SQLite ledger, with passages and their vectors indexed in LanceDB."""

from outrider import Host, Store, hookimpl


@hookimpl
def stores(host: Host) -> list[Store]:
    from .store import LanceStore

    return [LanceStore(host)]
