"""The store for many machines: archive, index, records and queue in one PostgreSQL database."""

from outrider import Host, Setting, Store, hookimpl

DATABASE_URL = Setting(
    "DATABASE_URL",
    "",
    "The database of the `postgres` store, as postgresql://USER:PASSWORD@HOST:5432/NAME.",
    secret=True,
)
DATABASE_CONNECTIONS = Setting(
    "DATABASE_CONNECTIONS", 10, "The most connections in one process's pool; at least 4 are used."
)


@hookimpl
def settings() -> list[Setting[str] | Setting[int]]:
    return [DATABASE_URL, DATABASE_CONNECTIONS]


@hookimpl
def stores(host: Host) -> list[Store]:
    from .store import PostgresStore

    return [PostgresStore(host)]
