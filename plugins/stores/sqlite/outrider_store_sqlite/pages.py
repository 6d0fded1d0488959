"""Pages, versions and snapshots in the ledger."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from outrider import Filter, Json, Page, Scope

_CURRENT = """
select p.id, p.url, p.title, s.markdown, p.fetched_at, p.fresh_until, p.view, d.json
from pages p join snapshots s on s.id = p.snapshot join details d on d.id = p.id"""
_VERSIONS = """
select v.url, v.title, s.markdown, v.seen_at, 0, v.view
from versions v join snapshots s on s.id = v.snapshot"""
_ON_SHELF = "p.owner = ? and p.access = ? and p.view = ''"


def condition(scope: Scope, where: Filter) -> tuple[str, list[Any]]:
    """Return SQL over `pages p` for the searchable pages that pass a filter, and its values."""
    sql, values = narrowing(where)
    return f"{_ON_SHELF} and {sql}", [scope.owner, scope.access, *values]


def narrowing(where: Filter) -> tuple[str, list[Any]]:
    clauses: dict[str, Any] = {}
    if where.url_pattern is not None:
        literal = re.sub(r"[\\%_]", r"\\\g<0>", where.url_pattern)
        clauses[r"p.url like ? escape '\'"] = re.sub(r"\*+", "%", literal)
    if where.since is not None:
        clauses["p.fetched_at >= ?"] = where.since
    return " and ".join(clauses) or "1", list(clauses.values())


def _page(row: Sequence[Any]) -> Page:
    _, url, title, markdown, fetched_at, fresh_until, view, details = row
    return Page(url, title, markdown, fetched_at, fresh_until, view, json.loads(details))


def by_ids(db: Connection, ids: Iterable[int], scope: Scope) -> dict[int, Page]:
    # The plus signs keep SQLite from walking the whole shelf by its index.
    sql = f"""{_CURRENT} where p.id in (select value from json_each(?))
        and +p.owner = ? and +p.access = ?"""
    values = [json.dumps(list(ids)), scope.owner, scope.access]
    return {row[0]: _page(row) for row in db.execute(sql, values)}


def _target(db: Connection, scope: Scope, view: str, url: str) -> tuple[str, float]:
    """Return where `url` last redirected, and until when that holds."""
    sql = "select target, fresh_until from aliases where (owner, access, view, url) = (?, ?, ?, ?)"
    found = db.execute(sql, [scope.owner, scope.access, view, url]).fetchone()
    return found or (url, float("inf"))


def current(db: Connection, scope: Scope, url: str, view: str) -> Page | None:
    url, fresh_until = _target(db, scope, view, url)
    sql = f"{_CURRENT} where (p.owner, p.access, p.view, p.url) = (?, ?, ?, ?)"
    row = db.execute(sql, [scope.owner, scope.access, view, url]).fetchone()
    return replace(_page(row), fresh_until=min(row[5], fresh_until)) if row else None


def snapshots(db: Connection, scope: Scope, prefix: str) -> list[Page]:
    sql = f"""{_VERSIONS} where s.hash >= ? and s.hash < ? and s.owner = ? and s.access = ?
        order by v.id desc limit 50"""
    return [
        Page(*row) for row in db.execute(sql, [prefix, f"{prefix}g", scope.owner, scope.access])
    ]


def history(db: Connection, scope: Scope, url: str) -> list[Page]:
    sql = f"""{_VERSIONS} where (v.owner, v.url, v.access, v.view) = (?, ?, ?, '')
        order by v.seen_at desc, v.id desc"""
    values = [scope.owner, _target(db, scope, "", url)[0], scope.access]
    return [Page(*row) for row in db.execute(sql, values)]


def save(db: Connection, scope: Scope, page: Page, alias: str | None, words: Sequence[str]) -> None:
    """`words` are the index terms of the title and of the body."""
    key = [scope.owner, scope.access, page.view, page.url]
    snapshot = _snapshot(db, scope, page)
    sql = "select id, snapshot, title, fetched_at from pages where (owner, access, view, url) ="
    old = db.execute(f"{sql} (?, ?, ?, ?)", key).fetchone()
    if old and (old[3] > page.fetched_at or (old[1], old[3]) == (snapshot, page.fetched_at)):
        _add_to_history(db, key, snapshot, page)
        return
    if old and old[1] == snapshot:
        page_id = old[0]
    else:
        db.execute("delete from pages where id = ?", [old[0] if old else 0])
        page_id = _version(db, key, snapshot, page)
    row = [page_id, *key, snapshot, page.title, page.fetched_at, page.fresh_until]
    db.execute(
        """insert into pages (id, owner, access, view, url, snapshot, title, fetched_at, fresh_until)
        values (?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (id) do update set title = excluded.title,
        fetched_at = excluded.fetched_at, fresh_until = excluded.fresh_until""",
        row,
    )
    db.execute("replace into details values (?, ?)", [page_id, json.dumps(page.details)])
    if not page.view and not (old and old[1:3] == (snapshot, page.title)):
        db.execute("replace into words (rowid, title, body) values (?, ?, ?)", [page_id, *words])
    db.execute("delete from aliases where (owner, access, view, url) = (?, ?, ?, ?)", key)
    if alias and alias != page.url:
        values = [*key[:3], alias, page.url, page.fresh_until]
        db.execute("replace into aliases values (?, ?, ?, ?, ?, ?)", values)


def _snapshot(db: Connection, scope: Scope, page: Page) -> int:
    key = [page.content_hash, scope.owner, scope.access]
    found = db.execute("select id from snapshots where (hash, owner, access) = (?, ?, ?)", key)
    if row := found.fetchone():
        return int(row[0])
    sql = "insert into snapshots (hash, owner, access, size, markdown) values (?, ?, ?, ?, ?)"
    return db.execute(sql, [*key, len(page.markdown.encode()), page.markdown]).lastrowid or 0


def _version(db: Connection, key: Sequence[str], snapshot: int, page: Page) -> int:
    sql = """insert into versions (owner, access, view, url, snapshot, title, seen_at)
        values (?, ?, ?, ?, ?, ?, ?)"""
    return db.execute(sql, [*key, snapshot, page.title, page.fetched_at]).lastrowid or 0


def _add_to_history(db: Connection, key: Sequence[str], snapshot: int, page: Page) -> None:
    """A page seen before the current one, as in an import, must not replace it."""
    sql = "select 1 from versions where (owner, access, view, url, snapshot) = (?, ?, ?, ?, ?)"
    if not db.execute(sql, [*key, snapshot]).fetchone():
        _version(db, key, snapshot, page)


def delete(db: Connection, owner: str, urls: Iterable[str]) -> int:
    count = 0
    for url in urls:
        key = [owner, url]
        found = db.execute("select id, snapshot from versions where (owner, url) = (?, ?)", key)
        versions = found.fetchall()
        db.executemany("delete from pages where id = ?", [row[:1] for row in versions])
        db.execute("delete from versions where (owner, url) = (?, ?)", key)
        db.execute("delete from aliases where (owner, target) = (?, ?)", key)
        drop_unused_snapshots(db, [row[1] for row in versions])
        count += bool(versions)
    return count


def drop_unused_snapshots(db: Connection, ids: Iterable[int]) -> None:
    db.executemany(
        """delete from snapshots where id = :id
        and not exists (select 1 from versions where snapshot = :id)""",
        [{"id": snapshot} for snapshot in ids],
    )


def stats(db: Connection, scope: Scope) -> Json:
    key = [scope.owner, scope.access]
    sql = f"select count(*), min(fetched_at), max(fetched_at) from pages p where {_ON_SHELF}"
    total, oldest, newest = db.execute(sql, key).fetchone()
    sql = "select count(*), total(size) from snapshots where (owner, access) = (?, ?)"
    count, size = db.execute(sql, key).fetchone()
    return {
        "total_urls": total,
        "total_snapshots": count,
        "total_size_mb": round(size / 2**20, 3),
        "oldest": oldest,
        "newest": newest,
        "pending_embeddings": 0,
    }
