"""The ledger's file: its format, its connections and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from outrider import OutriderError

FORMAT_VERSION = 1
_BUSY_SECONDS = 30
_SCHEMA = f"""
begin immediate;
create table snapshots (
    id integer primary key, owner text not null, access text not null, hash text not null,
    size integer not null, markdown text not null, unique (hash, owner, access));
-- Ids are never reused, so an index that is behind knows what it lacks by the last id it saw.
create table versions (
    id integer primary key autoincrement, owner text not null, access text not null,
    url text not null, view text not null, snapshot integer not null, title text not null,
    seen_at real not null);
create index versions_by_url on versions (owner, url);
create index versions_by_snapshot on versions (snapshot);
-- The current version of each URL, under that version's id.
create table pages (
    id integer primary key, owner text not null, access text not null, url text not null,
    view text not null, snapshot integer not null, title text not null, fetched_at real not null,
    fresh_until real not null, unique (owner, access, view, url));
create index pages_by_age on pages (fetched_at);
create table details (id integer primary key, json text not null);
create table aliases (
    owner text not null, access text not null, view text not null, url text not null,
    target text not null, fresh_until real not null, primary key (owner, access, view, url));
create index aliases_by_target on aliases (target);
create virtual table words using fts5 (title, body, tokenize = "ascii tokenchars '_+#'");
create table retired (seq integer primary key autoincrement, page integer not null);
create trigger page_retired after delete on pages begin
    delete from words where rowid = old.id;
    delete from details where id = old.id;
    insert into retired (page) values (old.id);
end;
create table totals (size integer not null);
insert into totals values (0);
create trigger snapshot_added after insert on snapshots begin
    update totals set size = size + new.size;
end;
create trigger snapshot_removed after delete on snapshots begin
    update totals set size = size - old.size;
end;
create table records (
    kind text not null, owner text not null, key text not null, json text not null,
    expires_at real, unique (kind, owner, key));
create index records_by_expiry on records (expires_at) where expires_at is not null;
pragma user_version = {FORMAT_VERSION};
commit;
"""


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "ledger.sqlite"
        self._idle: list[sqlite3.Connection] = []
        self._prepared = False
        # SQLite waits for a busy writer by sleeping; threads of one process can queue instead.
        self._writer = threading.Lock()

    @property
    def has_idle(self) -> bool:
        return bool(self._idle)

    def _open(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _version(self) -> int:
        if not self.path.exists():
            return 0
        with closing(self._open()) as connection:
            version: int = connection.execute("pragma user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            message = f"{self.path} has format {version}; this release reads {FORMAT_VERSION}."
            hint = "Upgrade Outrider, or set OUTRIDER_DATA_DIR to another folder."
            raise OutriderError("store_too_new", message, hint, status=503)
        return version

    def _prepare(self) -> None:
        if self._version():
            return
        from filelock import FileLock

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock"), timeout=_BUSY_SECONDS):
            if not self._version():
                os.close(os.open(self.path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
                with closing(self._open()) as connection:
                    connection.execute("pragma auto_vacuum = incremental")
                    connection.execute("pragma journal_mode = wal")
                    connection.executescript(_SCHEMA)

    def _connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            if not self._prepared:
                with self._writer:
                    self._prepare()
                self._prepared = True
        connection = self._open()
        connection.execute("pragma synchronous = normal")
        connection.execute("pragma secure_delete = on")
        return connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._connection()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as connection, self._writer, connection:
            connection.execute("begin immediate")
            yield connection

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _explain(self, error: Exception) -> OutriderError:
        folder, name = self.path.parent, getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or "No space" in str(error):
            message = f"The disk that holds {folder} is full or failing ({error})."
            hint = "Free some space. What was stored before is intact."
            return OutriderError("disk_full", message, hint, status=507)
        hint = "Check that the folder is yours to write, or set OUTRIDER_DATA_DIR to another."
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            hint = f"Restore {self.path.name} from a backup, or move it away to start afresh."
        message = f"The store in {folder} cannot be used: {error}."
        return OutriderError("store_unavailable", message, hint, status=503)
