"""Keep the Lance tables in step with the ledger, and search them."""

import os
import platform
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import anyio

from outrider import Embedder, Filter, Host, Json, Match, OutriderError, Page, Scope
from outrider_lib_core.evidence import best_span, query_terms, terms
from outrider_store_sqlite import pages
from outrider_store_sqlite.store import SqliteStore

from . import feed
from .feed import Mark

if TYPE_CHECKING:
    from .table import Table

T = TypeVar("T")
_QUIET_SECONDS = 0.4
_KEYWORD_QUIET_SECONDS = 3.0
_KEYWORD_BATCH = 1000
# With more pages than this to take in, the ledger answers sooner.
_PENDING_AT_QUERY = 50
_EMBEDDING_BATCH = 64
_EMBEDDING_STEP = 4
_EMBED_AT_QUERY = {True: 1.0, False: 30.0}
_LOCK_SECONDS = 45.0
_ROWS_PER_LOOSE_WRITE = 5000


def _no_embeddings(message: str, hint: str) -> OutriderError:
    return OutriderError("no_embeddings", message, hint, status=503)


def _narrowed(matches: list[Match], query: str) -> list[Match]:
    """Choose each excerpt inside its passage. This needs no lock, so another search can run."""
    spans = (best_span(match.page.markdown, query, match.start, match.end) for match in matches)
    return [Match(m.page, m.score, s.start, s.end) for m, s in zip(matches, spans, strict=True)]


class LanceStore(SqliteStore):
    name = "lancedb"
    priority = 40

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._keywords = self.index_folder / "keywords"
        self._tables: dict[Path, Table] = {}
        self._behind = self.catching_up = self._started = False

    def lacks(self) -> str | None:
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return None
        if import_module("numpy._core._multiarray_umath").__cpu_features__.get("AVX2"):
            return None
        return "LanceDB needs a processor with AVX2. Run `outrider config set store sqlite`."

    def _vectors(self, embedder: Embedder) -> Path:
        return self.index_folder / f"vectors-{feed.shelf_key(Scope(embedder.identity))}"

    def _table(self, folder: Path) -> "Table":
        if folder not in self._tables:
            if lack := self.lacks():
                raise _no_embeddings(lack, "Keyword search still works.")
            # Lance would print its housekeeping as warnings, to the user's terminal.
            os.environ.setdefault("LANCEDB_LOG", "error")
            from .table import Table

            self._tables[folder] = Table(folder, "terms" if folder == self._keywords else "vector")
        return self._tables[folder]

    def _locked(self, folder: Path, work: Callable[["Table"], T], wait: float) -> T:
        """Run `work` as the only user of the index. A table that fails is dropped, to be rebuilt."""
        table = self._table(folder)
        with self.index_lock(wait):
            try:
                with self.database.reading() as db:
                    retired = feed.retired_since(db, Mark.load(folder))
                table.retire(*retired)
                return work(table)
            except OutriderError:
                raise
            except BaseException as error:  # A panic in Lance is not an Exception.
                self.host.log("warning", "rebuilding a damaged index", error=str(error)[:200])
                table.drop()
                raise OSError(f"the index was damaged: {error}") from error

    async def _with(self, folder: Path, work: Callable[["Table"], T], wait: float) -> T:
        return await anyio.to_thread.run_sync(self._locked, folder, work, wait)

    async def save(self, scope: Scope, page: Page, alias: str | None = None) -> None:
        await super().save(scope, page, alias)
        self._wake()

    async def page(self, scope: Scope, url: str, view: str = "") -> Page | None:
        if not self._started:
            self._wake()
        return await super().page(scope, url, view)

    def _wake(self) -> None:
        self._behind = self._started = True
        if self.host.resident and not self.catching_up:
            self.catching_up = True
            self.host.spawn(self._catch_up)

    async def _catch_up(self) -> None:
        try:
            while self._behind:
                await self.host.quiet(_QUIET_SECONDS)
                self._behind = False
                await self._embed_pending(None)
                with anyio.move_on_after(_KEYWORD_QUIET_SECONDS):
                    while not self._behind:  # noqa: ASYNC110
                        await anyio.sleep(_QUIET_SECONDS)
                while not self._behind and await self._pending(self._keywords):
                    await self.host.quiet(_QUIET_SECONDS)
                    await self._with(self._keywords, self._take_in, _LOCK_SECONDS)
                if not self._behind and Mark.load(self._keywords).loose_writes:
                    await self._with(self._keywords, lambda table: table.tidy(), _LOCK_SECONDS)
        except (OSError, OutriderError) as error:
            self.host.log("info", "indexing waits for the next call", error=str(error)[:200])
        finally:
            self.catching_up = False

    async def _pending(self, folder: Path, scope: Scope | None = None) -> int:
        return await self.read(lambda db: feed.count_pending(db, Mark.load(folder), scope))

    def _take_in(self, table: "Table") -> None:
        with self.database.reading() as db:
            rows = feed.pending_rows(db, Mark.load(table.folder).page, _KEYWORD_BATCH)
        if rows:
            table.append(rows, [" ".join(terms(row.text)) for row in rows])

    async def _embed_pending(self, seconds: float | None) -> None:
        """Embed for about `seconds`; with None, until done, and only while no call runs."""
        embedder = self.host.embedder
        if embedder is None:
            return
        folder, deadline = self._vectors(embedder), time.monotonic() + (seconds or float("inf"))
        while await self._pending(folder) and not await embedder.load():
            await self._embed_batch(embedder, deadline, yielding=seconds is None)
            if time.monotonic() > deadline:
                return
        mark = Mark.load(folder)
        if seconds is None and mark.loose_writes > mark.indexed_rows // _ROWS_PER_LOOSE_WRITE:
            await self._with(folder, lambda table: table.tidy(), _LOCK_SECONDS)

    async def _embed_batch(self, embedder: Embedder, deadline: float, *, yielding: bool) -> None:
        folder = self._vectors(embedder)
        after = Mark.load(folder).page
        rows = await self.read(feed.pending_rows, after, _EMBEDDING_BATCH)
        vectors: list[list[float]] = []
        while len(vectors) < len(rows) and time.monotonic() < deadline:
            if yielding:
                await self.host.quiet(_QUIET_SECONDS / 8)
            step = rows[len(vectors) : len(vectors) + _EMBEDDING_STEP]
            vectors += await embedder.embed([row.text for row in step])
        unfinished = rows[len(vectors)].page if len(vectors) < len(rows) else None
        done = [row for row in rows[: len(vectors)] if row.page != unfinished]

        def append(table: "Table") -> None:
            # Meanwhile another process may have embedded these pages, or cleared them.
            reached = Mark.load(folder).page
            if reached < after:
                return
            with self.database.reading() as db:
                alive = {
                    row[0] for row in db.execute("select id from pages where id > ?", [reached])
                }
            kept = [index for index, row in enumerate(done) if row.page in alive]
            if kept:
                table.append([done[i] for i in kept], [vectors[i] for i in kept])

        await self._with(folder, append, _LOCK_SECONDS)

    def _search(
        self, table: "Table", wanted: Any, scope: Scope, where: Filter, limit: int
    ) -> list[Match]:
        with self.database.reading() as db:
            passing, values = pages.condition(scope, where)
            condition = f"scope = '{feed.shelf_key(scope)}'" if feed.has_others(db, scope) else ""
            if where != Filter():
                ids = db.execute(f"select id from pages p where {passing}", values)
                condition = f"page in ({','.join(['0', *(str(row[0]) for row in ids)])})"
            best: dict[int, tuple[int, int, float]] = {}
            # One page can hold many of the best passages.
            for rows in (3 * limit, 30 * limit, 300 * limit):
                found = table.search(wanted, condition, rows)
                for page, start, end, score in found:
                    best.setdefault(page, (start, end, score))
                if len(best) >= limit or len(found) < rows:
                    break
            keys = list(best)[:limit]
            # The ledger has the last word on whose a page is.
            stored = pages.by_ids(db, keys, scope)
        return [Match(stored[key], best[key][2], *best[key][:2]) for key in keys if key in stored]

    async def keyword(self, scope: Scope, query: str, where: Filter, limit: int) -> list[Match]:
        wanted = " ".join(query_terms(query))

        def search(table: "Table") -> list[Match] | None:
            with self.database.reading() as db:
                pending = feed.count_pending(db, Mark.load(table.folder))
            if pending > _PENDING_AT_QUERY:
                return None
            if pending:
                self._take_in(table)
            return self._search(table, wanted, scope, where, limit)

        found = None
        if wanted and self._tables:
            with suppress(OSError):
                found = await self._with(self._keywords, search, 0.05)
        elif wanted and self.host.resident and not self.lacks():
            self.host.spawn(
                lambda: anyio.to_thread.run_sync(
                    self._table, self._keywords, abandon_on_cancel=True
                )
            )
        self._wake()
        if found is None:
            return await super().keyword(scope, query, where, limit)
        return await anyio.to_thread.run_sync(_narrowed, found, query)

    async def nearest(self, scope: Scope, text: str, where: Filter, limit: int) -> list[Match]:
        embedder = self.host.embedder
        if embedder is None:
            raise _no_embeddings("No embedder is switched on.", "See the EMBEDDER setting.")
        if reason := await embedder.load():
            raise _no_embeddings(f"No embeddings: {reason}", "Keyword search still works.")
        [vector] = await embedder.embed([text])
        failure = None
        for _ in range(2):  # A damaged table is dropped by the first try.
            try:
                await self._embed_pending(_EMBED_AT_QUERY[self.host.resident])
                found = await self._with(
                    self._vectors(embedder),
                    lambda table: self._search(table, vector, scope, where, limit),
                    _LOCK_SECONDS / 2,
                )
                return await anyio.to_thread.run_sync(_narrowed, found, text)
            except OSError as error:
                failure = error
            finally:
                self._wake()
        raise _no_embeddings(f"The vector index cannot be used: {failure}", "Try again shortly.")

    def erase_from_index(self) -> None:
        """An inverted index keeps the words of deleted rows, so that table is made anew."""
        kept = self._vectors(self.host.embedder) if self.host.embedder else None
        with self.index_lock(-1):
            for folder in self.index_folder.glob("*"):
                if folder != kept:
                    (folder / "mark.json").unlink(missing_ok=True)
                    shutil.rmtree(folder, ignore_errors=True)
        if kept and kept.exists():
            with suppress(OSError):
                self._locked(kept, lambda table: table.tidy(erase=True), -1)

    async def unembedded(self, scope: Scope) -> int:
        embedder = self.host.embedder
        return await self._pending(self._vectors(embedder), scope) if embedder else 0

    async def stats(self, scope: Scope) -> Json:
        self._wake()
        return await super().stats(scope) | {"pending_embeddings": await self.unembedded(scope)}
