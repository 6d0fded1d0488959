"""The ledger's pages as entries, out and in."""

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

from outrider import Batch, Entry, Pin, Redirect, Scope, Version

from . import queries, versions
from .versions import AT_ADDRESS

_BATCH_BYTES, _BATCH_ROWS = 4 * 2**20, 500
_TABLES = ("pins", "versions", "redirects")


def dump(db: Connection, owner: str | None, after: str) -> Batch[Entry]:
    table, _, last = (after or f"{_TABLES[0]} 0").partition(" ")
    sql = f"""select rowid from {table} where rowid > ? and owner = coalesce(?, owner)
        order by rowid limit {_BATCH_ROWS}"""
    entries: list[Entry] = []
    size = 0
    for [rowid] in db.execute(sql, [int(last), owner]).fetchall():
        entries.append(entry := _entry(db, table, rowid))
        if isinstance(entry, Version):
            size += len(entry.page.markdown) + (len(entry.source.body) if entry.source else 0)
        if size > _BATCH_BYTES or len(entries) == _BATCH_ROWS:
            return Batch(entries, f"{table} {rowid}")
    later = _TABLES[_TABLES.index(table) + 1 :]
    return Batch(entries, f"{later[0]} 0" if later else None)


def _entry(db: Connection, table: str, rowid: int) -> Entry:
    if table == "versions":
        row = db.execute(f"{queries.VERSIONS} where v.id = ?", [rowid]).fetchone()
        source = db.execute("select content_type, zlib from sources where id = ?", [rowid])
        return replace(queries.version_of(row), source=queries.source_of(source.fetchone()))
    row = db.execute(f"select * from {table} where rowid = ?", [rowid]).fetchone()
    return Pin(*row) if table == "pins" else Redirect(Scope(*row[:2]), *row[2:])


def load(db: Connection, entries: Sequence[Entry]) -> None:
    for entry in entries:
        if isinstance(entry, Version):
            _load_version(db, entry)
        elif isinstance(entry, Pin):
            values = [entry.owner, entry.holder, entry.content_hash]
            db.execute("insert or ignore into pins values (?, ?, ?)", values)
        elif not _is_taken(db, [entry.scope.owner, entry.scope.access, entry.view, entry.url]):
            versions.add_redirect(db, entry)


def _is_taken(
    db: Connection, address: list[str], tables: Sequence[str] = ("pages", "redirects")
) -> bool:
    return any(
        db.execute(f"select 1 from {t} where {AT_ADDRESS}", address).fetchone() for t in tables
    )


def _load_version(db: Connection, entry: Version) -> None:
    scope, page = entry.scope, entry.page
    address, snapshot = versions.address_of(scope, page), versions.add_snapshot(db, scope, page)
    sql = f"select id, fetched_at from pages where {AT_ADDRESS}"
    current, fetched_at = db.execute(sql, address).fetchone() or (0, None)
    # A version is known by its time, or as the one that is still current.
    sql = f"""select id from versions where {AT_ADDRESS} and snapshot = ?
        and (rank = ? or (id = ? and ?)) order by id = ? desc"""
    known = db.execute(
        sql, [*address, snapshot, entry.order, current, entry.current, current]
    ).fetchone()
    if fetched_at is None:
        redirects = _is_taken(db, address, ["redirects"])
        is_newer = not (known or redirects) and entry.order >= versions.last_order(db, address)
    else:
        is_newer = page.fetched_at > fetched_at
    if known:
        version = known[0]
    else:
        version = versions.add_version(db, scope, page, snapshot, entry.seen_at, entry.order)
    if entry.current and is_newer:
        versions.make_current(db, scope, page, version)
        # The current version comes last in its history, whenever it was first seen.
        sql = f"""update versions set rank = max(rank, coalesce((select max(rank) + ? from versions
            where {AT_ADDRESS} and id != ?), 0)) where id = ?"""
        db.execute(sql, [versions.SMALLEST_STEP, *address, version, version])
    if entry.source and (not known or (entry.current and is_newer)):
        versions.add_source(db, scope, version, entry.source)
