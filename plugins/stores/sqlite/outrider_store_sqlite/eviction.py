"""Keep what an owner has under its quota."""

from sqlite3 import Connection

from .versions import PINNED

# Going a little below the quota spares the next writes an eviction each.
_AIM = 0.9
_EVICTABLE = f"v.owner = :owner and v.id != :spare and not {PINNED}"
_SOURCES = f"""select v.id from sources join versions v on v.id = sources.id
    where sources.owner = :owner and {_EVICTABLE} order by v.id"""
# The longest histories go first, so that a page with a clock pays for its own.
_HISTORY = f"""select v.id from versions v
    where {_EVICTABLE} and not exists (select 1 from pages where id = v.id)
    order by row_number() over (partition by access, view, url order by rank desc) desc, rank"""
_PAGES = f"""select v.id, v.url from pages p join versions v on v.id = p.id
    where p.owner = :owner and {_EVICTABLE} order by p.fetched_at, p.id"""


def evict(db: Connection, owner: str, quota: float, spare: int) -> list[str]:
    """Return the addresses that lost their current page. `spare` is a version that stays."""

    def size() -> int:
        sql = "select total(size) from usage where owner = ?"
        return int(db.execute(sql, [owner]).fetchone()[0])

    if size() <= quota:
        return []
    evicted: list[str] = []
    for table, sql in (("sources", _SOURCES), ("versions", _HISTORY), ("versions", _PAGES)):
        for version, *url in db.execute(sql, {"owner": owner, "spare": spare}).fetchall():
            if size() <= quota * _AIM:
                break
            db.execute(f"delete from {table} where id = ?", [version])
            evicted += url
        # What is worth more is not given up merely to make room for later.
        if size() <= quota:
            break
    db.executemany(
        """delete from redirects where (owner, target) = (:owner, :url)
        and not exists (select 1 from versions where (owner, url) = (:owner, :url))""",
        [{"owner": owner, "url": url} for url in evicted],
    )
    return evicted
