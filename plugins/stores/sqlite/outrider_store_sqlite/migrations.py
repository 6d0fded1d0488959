"""Make a ledger, or bring an older one up to date, in one transaction."""

import shutil
from pathlib import Path
from sqlite3 import Connection

from outrider import page_index_key

from .schema import FORMAT_VERSION, INDEXES_AND_TRIGGERS, TABLES

_SET_ASIDE_1 = """
drop trigger page_retired;
drop trigger snapshot_added;
drop trigger snapshot_removed;
drop table words;
drop table retired;
drop table totals;
alter table versions rename to old_versions;
alter table pages rename to old_pages;
alter table records rename to old_records;
"""

_COPY_1 = """
insert into versions
select id, owner, access, url, view, snapshot, title, seen_at, seen_at, '' from old_versions;
update versions set title = p.title from old_pages p where p.id = versions.id;

-- Format 1 gave a redirect the lifetime of its target, which may be far too long.
insert into redirects
select owner, access, view, url, target, min(fresh_until, strftime('%s') + 3600) from aliases;

-- It also kept a page as current after its address began to redirect.
insert into pages
select p.id, p.owner, p.access, p.url, p.view, page_index_key(p.url, p.title, s.hash),
    p.fetched_at, p.fresh_until
from old_pages p join snapshots s on s.id = p.snapshot
where (p.owner, p.access, p.view, p.url) not in (select owner, access, view, url from aliases);
delete from details where id not in (select id from pages);
update details set json = json_set(json, '$.rendered', json('true'))
where json_extract(json, '$.method') = 'browser';

insert into usage select owner, sum(size) from snapshots group by owner;
insert into changes (owner, access, key) select distinct owner, access, 0 from pages;

-- A watch pinned whole addresses, and had no due time; it sets its own at its first look.
insert into records (kind, owner, key, json, version, expires_at, due_at)
select kind, owner, key, json, 1, expires_at, case kind when 'watch' then 0 end
from old_records where kind != 'pin' order by rowid;
insert or ignore into pins
select r.owner, 'watch ' || r.key, field.value from old_records r, json_tree(r.json) field
where r.kind = 'watch' and field.type = 'text' and field.path != '$.last_change'
and field.key in ('last_content_hash', 'previous_hash', 'current_hash');

drop table old_versions;
drop table old_pages;
drop table old_records;
drop table aliases;
"""

# Formats 1 and 2 could hold the bytes of an Office file as its text. They become history.
_RETIRE_ZIPS = """
delete from pages where id in (select v.id from versions v join snapshots s on s.id = v.snapshot
    where substr(s.markdown, 1, 4) = 'PK' || char(3, 4));
"""


def upgrade(db: Connection, version: int, folder: Path) -> None:
    if version == 0:
        db.execute("pragma auto_vacuum = incremental")
        db.execute("pragma journal_mode = wal")
        steps = [TABLES, INDEXES_AND_TRIGGERS]
    elif version == 1:
        # It cut passages in another way. It goes first, so that no crash leaves it behind.
        shutil.rmtree(folder / "index", ignore_errors=True)
        db.create_function("page_index_key", 3, page_index_key)
        db.execute("pragma secure_delete = on")
        steps = [_SET_ASIDE_1, TABLES, _COPY_1, INDEXES_AND_TRIGGERS, _RETIRE_ZIPS]
    else:
        steps = [_RETIRE_ZIPS]
    stamp = f"pragma user_version = {FORMAT_VERSION};"
    db.executescript("".join(["begin immediate;", *steps, stamp, "commit;"]))
