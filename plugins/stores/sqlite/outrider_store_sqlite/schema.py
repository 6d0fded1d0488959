"""The ledger's tables."""

FORMAT_VERSION = 3
# An index that is further behind than this compares all its keys with the archive's instead.
_CHANGES_KEPT = 20_000

TABLES = """
create table if not exists snapshots (
    id integer primary key, owner text not null, access text not null, hash text not null,
    size integer not null, markdown text not null, unique (hash, owner, access));
create table versions (
    id integer primary key autoincrement, owner text not null, access text not null,
    url text not null, view text not null, snapshot integer not null, title text not null,
    seen_at real not null, rank real not null, extractor text not null);
-- The current version of each URL. It, its details and its source have that version's id.
create table pages (
    id integer primary key, owner text not null, access text not null, url text not null,
    view text not null, key integer not null, fetched_at real not null, fresh_until real not null,
    unique (owner, access, view, url));
create table if not exists details (id integer primary key, json text not null);
create table sources (
    id integer primary key, owner text not null, size integer not null,
    content_type text not null, zlib blob not null);
create table redirects (
    owner text not null, access text not null, view text not null, url text not null,
    target text not null, fresh_until real not null, unique (owner, url, access, view));
create table pins (
    owner text not null, holder text not null, hash text not null, unique (owner, holder, hash));
create table usage (owner text primary key, size integer not null);
-- The token tells this entry from one of the same number in another ledger, or after a restore.
create table changes (
    seq integer primary key autoincrement, owner text not null, access text not null,
    key integer not null, token integer not null default (random()));
create table records (
    id integer primary key autoincrement, kind text not null, owner text not null,
    key text not null, json text not null, version integer not null, expires_at real, due_at real,
    holder text, leased_until real not null default 0, unique (kind, owner, key));
"""

_COUNT_USAGE = """
create trigger {table}_added after insert on {table} begin
    insert into usage values (new.owner, new.size)
    on conflict (owner) do update set size = size + new.size;
end;
create trigger {table}_removed after delete on {table} begin
    update usage set size = size - old.size where owner = old.owner;
    delete from usage where owner = old.owner and size = 0;
end;
"""

INDEXES_AND_TRIGGERS = f"""
create index versions_by_url on versions (owner, url, access, view, rank);
create index versions_by_snapshot on versions (snapshot);
create index pages_by_age on pages (owner, fetched_at);
create index pages_by_key on pages (owner, access, view, key);
create index sources_by_owner on sources (owner, id, size);
create index redirects_by_target on redirects (owner, target);
create index pins_by_hash on pins (owner, hash);
create index changes_by_scope on changes (owner, access, seq);
create index records_by_expiry on records (expires_at) where expires_at is not null;
create index records_by_due on records (kind, due_at) where due_at is not null;
{_COUNT_USAGE.format(table="snapshots")}
{_COUNT_USAGE.format(table="sources")}
create trigger page_added after insert on pages when new.view = '' begin
    insert into changes (owner, access, key) values (new.owner, new.access, new.key);
end;
create trigger page_retitled after update of key on pages
when new.view = '' and new.key != old.key begin
    insert into changes (owner, access, key)
    values (old.owner, old.access, old.key), (new.owner, new.access, new.key);
end;
create trigger page_removed after delete on pages begin
    delete from details where id = old.id;
    insert into changes (owner, access, key) select old.owner, old.access, old.key
    where old.view = '';
    delete from changes where (owner, access) = (old.owner, old.access) and not exists (
        select 1 from pages where (owner, access) = (old.owner, old.access));
end;
create trigger change_added after insert on changes begin
    delete from changes where (owner, access) = (new.owner, new.access)
    and seq <= new.seq - {_CHANGES_KEPT};
end;
create trigger version_removed after delete on versions begin
    delete from pages where id = old.id;
    delete from sources where id = old.id;
    delete from snapshots where id = old.snapshot
    and not exists (select 1 from versions where snapshot = old.snapshot);
end;
"""
