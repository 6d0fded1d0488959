"""The archive as entries, out and in."""

import itertools
from collections.abc import Callable, Sequence

import anyio
import asyncpg

from outrider import Batch, Entry, Pin, Version

from . import rows
from .columns import escape, unescape
from .database import Database

_BATCH_BYTES, _BATCH_ROWS = 2 * 2**20, 500
_NEXT = f"where id > $1 and owner = coalesce($2, owner) order by id limit {_BATCH_ROWS}"
_VERSIONS = f"""select {rows.VERSION_COLUMNS}, content_type, zlib from (
        select *, sum(size) over (order by id) - size as bytes_before from (
            select *, (select size from snapshots where id = snapshot)
                + coalesce((select size from sources where id = versions.id), 0) as size
            from versions {_NEXT}) sized) v
    left join lateral (select * from pages where id = v.id offset 0) p on true
    left join lateral (select * from sources where id = v.id offset 0) s on true
    where bytes_before < {_BATCH_BYTES} order by v.id"""


def _pin_of(row: asyncpg.Record) -> Pin:
    return Pin(*(unescape(row[name]) for name in ("owner", "holder", "hash")))


_TABLES: list[tuple[str, Callable[[asyncpg.Record], Entry]]] = [
    (f"select * from pins {_NEXT}", _pin_of),
    (_VERSIONS, rows.version_of),
    (f"select * from redirects {_NEXT}", rows.redirect_of),
]


async def dump(database: Database, owner: str | None, after: str) -> Batch[Entry]:
    first, last_id = map(int, (after or "0 0").split())
    for number, (sql, entry_of) in enumerate(_TABLES[first:], first):
        if found := await database.fetch(sql, last_id, owner and escape(owner)):
            entries = await anyio.to_thread.run_sync(list, map(entry_of, found))
            return Batch(entries, f"{number} {found[-1]['id']}")
        last_id = 0
    return Batch([])


def _statement(entry: Entry) -> tuple[str, tuple[object, ...]]:
    if isinstance(entry, Pin):
        sql = "insert into pins (owner, holder, hash) values ($1, $2, $3) on conflict do nothing"
        return sql, tuple(map(escape, (entry.owner, entry.holder, entry.content_hash)))
    if isinstance(entry, Version):
        page, source = rows.new_page(entry.scope, entry.page), rows.new_source(entry.source)
        sql = "select load_version($1, $2, $3, $4, $5)"
        return sql, (page, source, entry.seen_at, entry.order, entry.current)
    return "select load_redirect($1)", (rows.new_redirect(entry),)


async def load(database: Database, entries: Sequence[Entry]) -> None:
    owners = {entry.owner if isinstance(entry, Pin) else entry.scope.owner for entry in entries}
    statements = await anyio.to_thread.run_sync(lambda: [_statement(entry) for entry in entries])
    async with database.transaction() as db:
        # In one order, so that two loads cannot deadlock.
        await db.executemany("select lock_owner($1)", [[escape(each)] for each in sorted(owners)])
        for sql, alike in itertools.groupby(statements, lambda statement: statement[0]):
            await db.executemany(sql, [values for _, values in alike])
