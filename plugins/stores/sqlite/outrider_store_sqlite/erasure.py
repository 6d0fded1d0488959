"""Erase pages from the ledger's files, in steps small enough for a full disk."""

from collections.abc import Collection
from sqlite3 import Connection

from outrider import OutriderError

from .database import Database

_ROOMY_STEP, _TIGHT_STEP = 200, 1
_ROOMY_VACUUM, _TIGHT_VACUUM = 5000, 16


def remove(database: Database, owner: str, urls: Collection[str]) -> None:
    try:
        _remove(database, owner, list(urls), tight=False)
    except OutriderError as error:
        if error.reason != "disk_full":
            raise
        database.reserve.release()
        _remove(database, owner, list(urls), tight=True)
    database.reserve.fill()


def _remove(database: Database, owner: str, urls: list[str], *, tight: bool) -> None:
    step = _TIGHT_STEP if tight else _ROOMY_STEP
    for start in range(0, len(urls), step):
        if tight:
            with database.connection() as db:
                _empty_log(db)
        with database.transaction() as db:
            # Zeroing a freed page takes room in the log; the vacuum overwrites or cuts it off too.
            db.execute(f"pragma secure_delete = {'fast' if tight else 'on'}")
            try:
                places = [(owner, url) for url in urls[start : start + step]]
                db.executemany("delete from versions where (owner, url) = (?, ?)", places)
                db.executemany("delete from redirects where (owner, url) = (?, ?)", places)
                db.executemany("delete from redirects where (owner, target) = (?, ?)", places)
            finally:
                db.execute("pragma secure_delete = on")
    # Even with nothing to delete: an earlier erasure may have been killed before this.
    with database.connection() as db:
        _empty_log(db)
        while free := _free_pages(db):
            db.executescript(
                f"pragma incremental_vacuum({_TIGHT_VACUUM if tight else _ROOMY_VACUUM})"
            )
            _empty_log(db)
            if _free_pages(db) >= free:
                break


def _free_pages(db: Connection) -> int:
    return int(db.execute("pragma freelist_count").fetchone()[0])


def _empty_log(db: Connection) -> None:
    """The log still holds the deleted text."""
    db.execute("pragma wal_checkpoint(truncate)").fetchall()
