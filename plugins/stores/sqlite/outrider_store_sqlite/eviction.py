"""Keep the text in the ledger under its limit."""

from sqlite3 import Connection

from . import pages

# Going a little below the limit spares the next writes an eviction each.
_AIM = 0.9
_PINNED = "select owner, json_extract(json, '$.url') from records where kind = 'pin'"


def evict(db: Connection, limit: float, spare: str) -> None:
    """Remove the oldest unpinned pages but `spare`, and then the oldest history."""

    def size() -> int:
        return int(db.execute("select size from totals").fetchone()[0])

    if size() <= limit:
        return
    kept = set(db.execute(_PINNED))
    for owner, url in db.execute("select owner, url from pages order by fetched_at").fetchall():
        if size() <= limit * _AIM:
            return
        if (owner, url) not in kept and url != spare:
            pages.delete(db, owner, [url])
    history = """select id, snapshot, owner, url from versions
        where id not in (select id from pages) order by id"""
    for version, snapshot, owner, url in db.execute(history).fetchall():
        if size() > limit * _AIM and (owner, url) not in kept:
            db.execute("delete from versions where id = ?", [version])
            pages.drop_unused_snapshots(db, [snapshot])
