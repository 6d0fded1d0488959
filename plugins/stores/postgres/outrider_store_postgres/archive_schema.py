"""The archive's tables, and the functions by which each write is one round trip.

Rows are found by digests, so a URL may be of any length: `address` stands for owner, access, view
and URL, and `place` for the URL alone. The writers of one owner take turns under `lock_owner`.
"""

# An index that is further behind than this compares all its keys with the archive's instead.
_CHANGES_KEPT = 20_000
_SMALLEST_STEP = 0.001
# Going a little below the quota spares the next writes an eviction each, but no write does much.
_EVICTION_AIM, _EVICTED_AHEAD, _MOST_EVICTED = 0.9, 100, 2000
# A plan that was made while a table was small must still serve when it is large.
_WRITER = "language plpgsql set enable_seqscan = off"

_TABLES = """
create table snapshots (
    id bigint generated always as identity primary key, owner text collate "C" not null,
    access text collate "C" not null, hash text collate "C" not null, size integer not null,
    markdown bytea not null, unique (hash, owner, access));
create index snapshots_by_size on snapshots (owner, size) include (access);

create table versions (
    id bigint generated always as identity primary key, address bytea not null,
    place bytea not null, owner text collate "C" not null, access text collate "C" not null,
    view text not null, url text collate "C" not null, snapshot bigint not null,
    title text not null, extractor text not null, seen_at float8 not null, rank float8 not null,
    is_history boolean not null default false);
create index versions_by_address on versions (address, rank);
create index versions_by_place on versions (owner, place);
create index versions_by_snapshot on versions (snapshot);
create index versions_in_history on versions (owner) where is_history;

-- The current version of each address. It and its source have that version's id.
create table pages (
    address bytea primary key, id bigint not null unique, owner text collate "C" not null,
    access text collate "C" not null, view text not null, url text collate "C" not null,
    key bigint not null, fetched_at float8 not null, fresh_until float8 not null,
    details text not null) with (toast_tuple_target = 512);
create index pages_by_age on pages (owner, fetched_at, id);
create index pages_by_key on pages (owner, access, key) include (fetched_at) where view = '';

create table sources (
    id bigint primary key, owner text collate "C" not null, size integer not null,
    content_type text not null, zlib bytea not null);
alter table sources alter zlib set storage external;
create index sources_by_owner on sources (owner, id);

create table redirects (
    address bytea primary key, id bigint generated always as identity unique,
    place bytea not null, target_address bytea not null, target_place bytea not null,
    owner text collate "C" not null, access text collate "C" not null, view text not null,
    url text collate "C" not null, target text not null, fresh_until float8 not null);
create index redirects_by_place on redirects (owner, place, target_place);
create index redirects_by_target on redirects (target_place, owner);

create table pins (
    id bigint generated always as identity primary key, owner text collate "C" not null,
    holder text collate "C" not null, hash text collate "C" not null, unique (owner, holder, hash));
create index pins_by_hash on pins (hash, owner);

create table usage (owner text collate "C" primary key, size bigint not null);

-- Numbers are given under the owner's lock, not by a sequence, so they commit in order.
-- The token tells this entry from one of the same number in another archive, or after a restore.
create table changes (
    owner text collate "C", access text collate "C", seq bigint, key bigint not null,
    token uuid not null default gen_random_uuid(), primary key (owner, access, seq));

-- What callers send. rows.py writes these; a type whose fields are all null is none.
create type new_page as (
    address bytea, place bytea, owner text, access text, view text, url text, title text,
    extractor text, hash text, markdown bytea, key bigint, fetched_at float8, fresh_until float8,
    details text);
create type new_source as (content_type text, zlib bytea);
create type new_redirect as (
    address bytea, place bytea, target_address bytea, target_place bytea, owner text, access text,
    view text, url text, target text, fresh_until float8);
"""

_BOOKKEEPING = f"""
create function lock_owner(_owner text) returns void language sql
    return pg_advisory_xact_lock(hashtextextended('archive ' || _owner, 0));

create function is_pinned(_snapshot bigint) returns boolean stable {_WRITER} as $$
begin
    return exists (select from snapshots s join pins using (hash, owner) where s.id = _snapshot);
end $$;

create function used_by(_owner text) returns bigint stable {_WRITER} as $$
begin
    return coalesce((select size from usage where owner = _owner), 0);
end $$;

create function count_usage() returns trigger {_WRITER} as $$
begin
    if tg_op = 'INSERT' then
        insert into usage values (new.owner, new.size)
        on conflict (owner) do update set size = usage.size + new.size;
    else
        update usage set size = size - old.size where owner = old.owner;
        delete from usage where owner = old.owner and size = 0;
    end if;
    return null;
end $$;
create trigger counted after insert or delete on snapshots
    for each row execute function count_usage();
create trigger counted after insert or delete on sources
    for each row execute function count_usage();

create function log_change(_owner text, _access text, _key bigint) returns void {_WRITER} as $$
declare
    _seq bigint := 1 + coalesce((select seq from changes
        where owner = _owner and access = _access order by seq desc limit 1), 0);
begin
    insert into changes (owner, access, seq, key) values (_owner, _access, _seq, _key);
    delete from changes where owner = _owner and access = _access and seq = _seq - {_CHANGES_KEPT};
end $$;

create function log_page() returns trigger {_WRITER} as $$
begin
    if old.view = '' and old.key is distinct from new.key then
        perform log_change(old.owner, old.access, old.key);
    end if;
    if new.view = '' and new.key is distinct from old.key then
        perform log_change(new.owner, new.access, new.key);
    end if;
    if tg_op = 'DELETE' then
        perform from pages where owner = old.owner and access = old.access and view = ''
            order by key limit 1;
        if not found then
            delete from changes where owner = old.owner and access = old.access;
        end if;
    end if;
    return null;
end $$;
create trigger logged after insert or delete or update of key on pages
    for each row execute function log_page();
"""

_VERSIONS = f"""
create function last_rank(_address bytea) returns float8 stable {_WRITER} as $$
begin
    return coalesce(
        (select rank from versions where address = _address order by rank desc limit 1), 0);
end $$;

create function add_snapshot(page new_page, out _id bigint) {_WRITER} as $$
begin
    -- By the hash alone, so that no plan takes the index that starts with the owner.
    select id into _id from (select id, owner, access from snapshots where hash = page.hash offset 0) s
        where owner = page.owner and access = page.access;
    if not found then
        insert into snapshots (owner, access, hash, size, markdown)
        values (page.owner, page.access, page.hash, length(page.markdown), page.markdown)
        returning id into _id;
    end if;
end $$;

create function add_version(
    page new_page, _snapshot bigint, _seen_at float8, _rank float8, _is_history boolean,
    out _id bigint
) {_WRITER} as $$
begin
    insert into versions (address, place, owner, access, view, url, snapshot, title, extractor,
        seen_at, rank, is_history)
    values (page.address, page.place, page.owner, page.access, page.view, page.url, _snapshot,
        page.title, page.extractor, _seen_at, _rank, _is_history)
    returning id into _id;
end $$;

create function add_source(_id bigint, _owner text, source new_source) returns void {_WRITER} as $$
begin
    if source.zlib is not null then
        delete from sources where id = _id;
        insert into sources
        values (_id, _owner, length(source.zlib), source.content_type, source.zlib);
    end if;
end $$;

create function add_redirect(r new_redirect) returns void {_WRITER} as $$
begin
    delete from redirects where address = r.address;
    insert into redirects (address, place, target_address, target_place, owner, access, view, url,
        target, fresh_until) select r.*;
end $$;

create function make_history(_id bigint) returns void {_WRITER} as $$
declare
    _snapshot bigint;
begin
    update versions set is_history = true where id = _id returning snapshot into _snapshot;
    if not is_pinned(_snapshot) then
        delete from sources where id = _id;
    end if;
end $$;

-- Leave an address with no current page.
create function retire(_address bytea) returns void {_WRITER} as $$
declare
    _id bigint;
begin
    delete from pages where address = _address returning id into _id;
    if found then
        perform make_history(_id);
    end if;
end $$;

create function make_current(page new_page, _id bigint) returns void {_WRITER} as $$
begin
    perform make_history(id) from pages where address = page.address and id != _id;
    insert into pages values (page.address, _id, page.owner, page.access, page.view, page.url,
        page.key, page.fetched_at, page.fresh_until, page.details)
    on conflict (address) do update set id = _id, key = page.key, fetched_at = page.fetched_at,
        fresh_until = page.fresh_until, details = page.details;
    update versions set title = page.title, extractor = page.extractor, is_history = false
    where id = _id and (title, extractor, is_history) != (page.title, page.extractor, false);
    delete from redirects where address = page.address;
end $$;

-- Returns its URL, if it was a current page.
create function drop_version(_id bigint, out _url text) {_WRITER} as $$
declare
    _snapshot bigint;
begin
    delete from pages where id = _id returning url into _url;
    delete from sources where id = _id;
    delete from versions where id = _id returning snapshot into _snapshot;
    delete from snapshots where id = _snapshot
        and not exists (select from versions where snapshot = _snapshot);
end $$;
"""

_EVICTION = f"""
-- In the order in which they go. It is read only as far as is needed.
create function evictable(_owner text, stage text, out candidates refcursor) {_WRITER} as $$
begin
    if stage = 'sources' then
        open candidates for select s.id, v.snapshot, v.place
        from sources s, lateral (select * from versions where id = s.id offset 0) v
        where s.owner = _owner order by s.id;
    elsif stage = 'history' then
        -- The longest histories go first, so that a page with a clock pays for its own.
        open candidates for select id, snapshot, place from versions
        where owner = _owner and is_history
        order by row_number() over (partition by address order by rank desc) desc, rank;
    else
        open candidates for select p.id, v.snapshot, v.place
        from pages p, lateral (select * from versions where id = p.id offset 0) v
        where p.owner = _owner order by p.fetched_at, p.id;
    end if;
end $$;

-- Returns the URLs that lost their current page. `spare` is a version that stays.
create function evict(_owner text, quota bigint, spare bigint) returns text[] {_WRITER} as $$
declare
    evicted text[] := '{{}}';
    places bytea[] := '{{}}';
    done integer := 0;
    unavoidable bigint;
    stage text;
    candidates refcursor;
    victim record;
begin
    if quota is null or used_by(_owner) <= quota then
        return evicted;
    end if;
    -- A page that is larger than the whole quota goes first, and until it can, nothing makes way.
    for victim in select v.id, v.place from snapshots s join versions v on v.snapshot = s.id
        where s.owner = _owner and s.size > quota and v.id != spare and not is_pinned(s.id)
        limit {_MOST_EVICTED}
    loop
        evicted := evicted || drop_version(victim.id);
        places := places || victim.place;
    end loop;
    select coalesce(sum(size), 0) into unavoidable from snapshots
        where owner = _owner and size > quota;
    foreach stage in array array['sources', 'history', 'pages'] loop
        -- What is worth more is not given up merely to make room for later.
        exit when used_by(_owner) - unavoidable <= quota;
        candidates := evictable(_owner, stage);
        while done < {_MOST_EVICTED} and used_by(_owner) - unavoidable
            > quota * (case when done < {_EVICTED_AHEAD} then {_EVICTION_AIM} else 1 end)
        loop
            fetch candidates into victim;
            exit when not found;
            continue when is_pinned(victim.snapshot) or (victim.id = spare and stage != 'sources');
            done := done + 1;
            if stage = 'sources' then
                delete from sources where id = victim.id;
            else
                evicted := evicted || drop_version(victim.id);
                places := places || victim.place;
            end if;
        end loop;
        close candidates;
    end loop;
    delete from redirects r where target_place = any (places) and owner = _owner
        and not exists (select from versions where owner = _owner and place = r.target_place);
    return array_remove(evicted, null);
end $$;
"""

_WRITES = f"""
create function save_page(page new_page, source new_source, redirect new_redirect, quota bigint)
returns text[] {_WRITER} as $$
declare
    _snapshot bigint;
    _id bigint;
begin
    perform lock_owner(page.owner);
    _snapshot := add_snapshot(page);
    select id into _id from versions where snapshot = _snapshot and id = coalesce(
        (select id from pages where address = page.address),
        (select id from versions where address = page.address order by rank desc limit 1));
    if not found then
        _id := add_version(page, _snapshot, page.fetched_at,
            greatest(page.fetched_at, last_rank(page.address) + {_SMALLEST_STEP}), false);
    end if;
    perform make_current(page, _id);
    perform add_source(_id, page.owner, source);
    if redirect.address is not null then
        perform retire(redirect.address);
        perform add_redirect(redirect);
    end if;
    return evict(page.owner, quota, _id);
end $$;

create function withdraw_pages(_owner text, _access text, places bytea[])
returns void {_WRITER} as $$
begin
    perform lock_owner(_owner);
    perform retire(address) from versions
        where owner = _owner and place = any (places) and access = _access and not is_history;
    delete from redirects where owner = _owner and place = any (places) and access = _access;
end $$;

create function remove_pages(_owner text, places bytea[]) returns void {_WRITER} as $$
begin
    perform lock_owner(_owner);
    perform drop_version(id) from versions where owner = _owner and place = any (places);
    delete from redirects where owner = _owner and place = any (places);
    delete from redirects where owner = _owner and target_place = any (places);
end $$;

create function set_pins(_owner text, _holder text, hashes text[]) returns void {_WRITER} as $$
declare
    before text[];
begin
    perform lock_owner(_owner);
    with gone as (delete from pins where owner = _owner and holder = _holder returning hash)
        select array_agg(hash) into before from gone;
    insert into pins (owner, holder, hash) select _owner, _holder, unnest(hashes)
        on conflict do nothing;
    delete from sources where id = any (array(
        select v.id from snapshots s join versions v on v.snapshot = s.id
        where s.hash = any (before) and s.owner = _owner and v.is_history and not is_pinned(s.id)));
end $$;

-- The caller of these two holds the owner's lock.
create function load_redirect(redirect new_redirect) returns void {_WRITER} as $$
begin
    if not exists (select from pages where address = redirect.address)
        and not exists (select from redirects where address = redirect.address)
    then
        perform add_redirect(redirect);
    end if;
end $$;

create function load_version(
    page new_page, source new_source, _seen_at float8, _rank float8, is_current boolean
) returns void {_WRITER} as $$
declare
    _snapshot bigint := add_snapshot(page);
    stored record;
    known bigint;
    _id bigint;
    takes_over boolean;
begin
    select id, fetched_at into stored from pages where address = page.address;
    -- A version is known by its time, or as the one that is still current.
    select id into known from versions where address = page.address and snapshot = _snapshot
        and (rank = _rank or (id = stored.id and is_current))
        order by id = stored.id desc limit 1;
    if stored.id is not null then
        takes_over := is_current and page.fetched_at > stored.fetched_at;
    else
        takes_over := is_current and known is null and _rank >= last_rank(page.address)
            and not exists (select from redirects where address = page.address);
    end if;
    _id := coalesce(known, add_version(page, _snapshot, _seen_at, _rank, not takes_over));
    if takes_over then
        perform make_current(page, _id);
        -- The current version comes last in its history, whenever it was first seen.
        update versions set rank = others.rank from (
            select max(rank) + {_SMALLEST_STEP} as rank from versions
            where address = page.address and id != _id) others
        where id = _id and versions.rank < others.rank;
    end if;
    if known is null or takes_over then
        perform add_source(_id, page.owner, source);
    end if;
end $$;
"""

SCHEMA = _TABLES + _BOOKKEEPING + _VERSIONS + _EVICTION + _WRITES
