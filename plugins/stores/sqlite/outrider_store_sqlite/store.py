"""The store contract, on the ledger alone."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, TypeVar

import anyio

from outrider import Filter, Host, Json, Match, OutriderError, Page, Scope, Store
from outrider_lib_core.evidence import best_span, plain, query_terms, terms

from . import CACHE_MAX_MB, pages
from .database import Database
from .eviction import evict

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")
_LIVE = "(expires_at is null or expires_at > ?)"


class SqliteStore(Store):
    name = "sqlite"
    priority = 60

    def __init__(self, host: Host) -> None:
        self.host = host
        self.database = Database(host.settings.data_dir)
        self.index_folder = host.settings.data_dir / "index"
        """What another store derives from the ledger. It can be deleted under `index_lock`."""
        host.on_close(lambda: anyio.to_thread.run_sync(self.database.close))

    def index_lock(self, timeout: float) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(
            self.index_folder.with_suffix(".lock"), timeout=timeout, poll_interval=0.005
        )

    async def read(self, work: Callable[..., T], *args: Any) -> T:
        def run() -> T:
            with self.database.reading() as db:
                return work(db, *args)

        return await anyio.to_thread.run_sync(run)

    async def write(self, work: Callable[..., T], *args: Any) -> T:
        def run() -> T:
            with self.database.writing() as db:
                return work(db, *args)

        return await anyio.to_thread.run_sync(run)

    async def save(self, scope: Scope, page: Page, alias: str | None = None) -> None:
        limit = self.host.settings[CACHE_MAX_MB] * 2**20

        def run() -> None:
            texts = () if page.view else (page.title, plain(page.markdown))
            words = [" ".join(terms(text)) for text in texts]
            with self.database.writing() as db:
                pages.save(db, scope, page, alias, words)
                evict(db, limit, spare=page.url)

        # A caller out of time need not wait; the page is stored all the same.
        await anyio.to_thread.run_sync(run, abandon_on_cancel=True)

    async def page(self, scope: Scope, url: str, view: str = "") -> Page | None:
        return await self.read(pages.current, scope, url, view)

    async def snapshots(self, scope: Scope, hash_prefix: str) -> list[Page]:
        return await self.read(pages.snapshots, scope, hash_prefix.lower())

    async def history(self, scope: Scope, url: str) -> list[Page]:
        return await self.read(pages.history, scope, url)

    async def urls(self, scope: Scope, where: Filter, limit: int | None = None) -> list[str]:
        passing, values = pages.condition(scope, where)
        sql = f"select url from pages p where {passing} order by fetched_at desc limit ?"
        return await self.read(lambda db: [r[0] for r in db.execute(sql, [*values, limit or -1])])

    async def keyword(self, scope: Scope, query: str, where: Filter, limit: int) -> list[Match]:
        passing, values = pages.condition(scope, where)
        sql = f"""select p.id, -bm25(words, 2, 1) as score from words cross join pages p
            on p.id = words.rowid where words match ? and {passing} order by score desc limit ?"""

        def search(db: Connection) -> list[Match]:
            # Terms hold no quotes, so in quotes they are never operators.
            wanted = " OR ".join(f'"{term}"' for term in query_terms(query))
            scores = dict(db.execute(sql, [wanted, *values, limit])) if wanted else {}
            found = pages.by_ids(db, scores, scope)
            spans = {key: best_span(page.markdown, query) for key, page in found.items()}
            return [
                Match(found[key], score, spans[key].start, spans[key].end)
                for key, score in scores.items()
                if key in found
            ]

        return await self.read(search)

    async def nearest(self, scope: Scope, text: str, where: Filter, limit: int) -> list[Match]:
        message = "The SQLite store searches by keywords alone."
        raise OutriderError("no_embeddings", message, "Use the lancedb store.", status=503)

    async def remove(self, owner: str, urls: Sequence[str] | Filter) -> int:
        def delete(db: Connection) -> int:
            doomed = urls
            if isinstance(doomed, Filter):
                passing, values = pages.narrowing(doomed)
                sql = f"select distinct url from pages p where owner = ? and {passing}"
                doomed = [row[0] for row in db.execute(sql, [owner, *values])]
            count = pages.delete(db, owner, doomed)
            if count:
                # Records that expire are caches, which may quote the pages.
                db.execute("delete from records where owner = ? and expires_at > 0", [owner])
                db.execute("insert into words (words) values ('optimize')")
            return count

        count = await self.write(delete)
        if count:
            with anyio.CancelScope(shield=True):
                await self.read(_scrub)
                await anyio.to_thread.run_sync(self.erase_from_index)
        return count

    def erase_from_index(self) -> None:
        with self.index_lock(-1):
            shutil.rmtree(self.index_folder, ignore_errors=True)

    async def stats(self, scope: Scope) -> Json:
        return await self.read(pages.stats, scope)

    async def get(self, owner: str, kind: str, key: str) -> Json | None:
        # One small row, which in WAL mode waits for no writer, costs less than a thread would.
        if self.database.has_idle:
            with self.database.reading() as db:
                return _record(db, owner, kind, key)
        return await self.read(_record, owner, kind, key)

    async def update(
        self,
        owner: str,
        kind: str,
        key: str,
        change: Callable[[Json | None], Json | None],
        ttl: float | None = None,
    ) -> Json | None:
        def run(db: Connection) -> Json | None:
            value, now = change(_record(db, owner, kind, key)), time.time()
            db.execute("delete from records where expires_at < ?", [now])
            if value is None:
                sql = "delete from records where (kind, owner, key) = (?, ?, ?)"
                db.execute(sql, [kind, owner, key])
            else:
                db.execute(
                    """insert into records values (?, ?, ?, ?, ?) on conflict (kind, owner, key)
                    do update set json = excluded.json, expires_at = excluded.expires_at""",
                    [kind, owner, key, json.dumps(value), None if ttl is None else now + ttl],
                )
            return value

        return await self.write(run)

    async def records(self, owner: str | None, kind: str) -> list[Json]:
        sql = f"""select json from records where kind = ? and owner = coalesce(?, owner) and {_LIVE}
            order by rowid"""
        values = [kind, owner, time.time()]
        return await self.read(lambda db: [json.loads(row[0]) for row in db.execute(sql, values)])

    async def forget(self, owner: str, kind: str | None = None) -> None:
        sql = "delete from records where owner = ? and kind = coalesce(?, kind)"
        await self.write(lambda db: db.execute(sql, [owner, kind]).close())


def _record(db: Connection, owner: str, kind: str, key: str) -> Json | None:
    sql = f"select json from records where (kind, owner, key) = (?, ?, ?) and {_LIVE}"
    row = db.execute(sql, [kind, owner, key, time.time()]).fetchone()
    return json.loads(row[0]) if row else None


def _scrub(db: Connection) -> None:
    """Give freed space back, and empty the log, which still holds the deleted text."""
    db.executescript("pragma incremental_vacuum")
    db.execute("pragma wal_checkpoint(truncate)").fetchall()
