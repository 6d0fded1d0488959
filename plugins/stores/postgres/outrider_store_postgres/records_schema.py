"""The table of records. Times are seconds since 1970, by the database's clock."""

# More than one, so that expired records go faster than new ones come.
_SWEPT_PER_WRITE = 20

SCHEMA = f"""
create function clock() returns float8 language sql stable
    return date_part('epoch', statement_timestamp());

-- `address` is the digest of owner, kind and key. `json` is text, since jsonb refuses a NUL.
create table records (
    address bytea primary key, id bigint generated always as identity unique,
    kind text collate "C" not null, owner text collate "C" not null, key text not null,
    json text not null, version bigint not null, expires_at float8, due_at float8,
    holder text, leased_until float8 not null default 0) with (fillfactor = 80);
create index records_by_kind on records (kind, id);
create index records_by_owner on records (owner, kind, id);
create index records_by_expiry on records (expires_at) where expires_at is not null;
create index records_by_due on records (kind, due_at) where due_at is not null;

create function write_record(
    _address bytea, _owner text, _kind text, _key text, _json text, _version bigint,
    _due_at float8, _ttl float8, _expected bigint
) returns boolean language plpgsql set enable_seqscan = off as $$
declare
    stored records;
begin
    loop
        select * into stored from records where address = _address for update;
        if stored.expires_at <= clock() then
            delete from records where address = _address;
            stored := null;
        end if;
        if _expected != coalesce(stored.version, 0) then
            return coalesce(stored.version = _version, false);
        elsif stored.id is not null then
            update records set json = _json, version = _version, due_at = _due_at,
                expires_at = clock() + _ttl where address = _address;
        else
            insert into records (address, owner, kind, key, json, version, due_at, expires_at)
            values (_address, _owner, _kind, _key, _json, _version, _due_at, clock() + _ttl)
            on conflict (address) do nothing;
        end if;
        exit when found;  -- Or else another writer made it meanwhile.
    end loop;
    delete from records where address = any (array(
        select address from records where expires_at <= clock()
        order by expires_at limit {_SWEPT_PER_WRITE} for update skip locked));
    return true;
end $$;

create function delete_record(_address bytea, _expected bigint)
returns boolean language plpgsql set enable_seqscan = off as $$
declare
    stored records;
begin
    select * into stored from records where address = _address for update;
    if not found then
        return true;
    elsif _expected != stored.version and coalesce(stored.expires_at > clock(), true) then
        return false;
    end if;
    delete from records where address = _address;
    return true;
end $$;
"""
