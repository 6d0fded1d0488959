"""PgQueuer's tables, and the triggers that keep one entry there for each record with a due time."""

from typing import TYPE_CHECKING

import asyncpg

if TYPE_CHECKING:
    from pgqueuer import Queries
    from pgqueuer.ports.driver import Driver

# PgQueuer's unique index on `dedupe_key` covers these rows.
_IS_OPEN = "status in ('queued', 'picked') and dedupe_key is not null"
# A timestamp cannot hold every float. This is in the year 5138.
_LATEST = 1e11

_TRIGGERS = f"""
create index pgqueuer_by_entrypoint on pgqueuer (entrypoint);

-- An entry that is picked is left alone, though locked: its deletion then sees this write.
create function enqueue(due records) returns void language sql as $$
    insert into pgqueuer as entry (priority, status, entrypoint, payload, dedupe_key, execute_after)
    select 0, 'queued', due.kind || ' ' || due.owner, convert_to(due.key, 'UTF8'),
        encode(due.address, 'hex'),
        to_timestamp(least(greatest(due.due_at, due.leased_until), {_LATEST}))
    where due.due_at is not null and coalesce(due.expires_at > clock(), true)
    on conflict (dedupe_key) where {_IS_OPEN}
    do update set execute_after = excluded.execute_after where entry.status = 'queued'
$$;

create function on_record_due() returns trigger language plpgsql as $$
begin
    perform enqueue(new);
    return null;
end $$;
create trigger due after insert on records
    for each row when (new.due_at is not null) execute function on_record_due();
create trigger moved_or_released after update on records for each row when (new.due_at is not null
        and (new.due_at is distinct from old.due_at or new.leased_until < old.leased_until))
    execute function on_record_due();

-- An entry that is skipped here is harmless: whoever picks it finds nothing to do.
create function on_record_done() returns trigger language plpgsql set enable_seqscan = off as $$
begin
    delete from pgqueuer where id = (select id from pgqueuer
        where dedupe_key = encode(old.address, 'hex') and {_IS_OPEN} and status = 'queued'
        for update skip locked);
    return null;
end $$;
create trigger deleted after delete on records
    for each row when (old.due_at is not null) execute function on_record_done();
create trigger no_longer_due after update on records for each row
    when (old.due_at is not null and new.due_at is null) execute function on_record_done();

-- PgQueuer deletes an entry however its work ended. A record that is still due gets another.
create function on_entry_deleted() returns trigger language plpgsql set enable_seqscan = off as $$
begin
    perform enqueue(records) from records where address = decode(old.dedupe_key, 'hex');
    return null;
end $$;
create trigger deleted after delete on pgqueuer for each row execute function on_entry_deleted();

-- PgQueuer never trims its log, and nothing here reads it.
create function discard_row() returns trigger language plpgsql as 'begin return null; end';
create trigger discard before insert on pgqueuer_log for each row execute function discard_row();
"""

# `select distinct`, by one step in the index for each value.
ENTRYPOINTS = """with recursive found (entrypoint) as (
        select min(entrypoint) from pgqueuer
        union all
        select (select min(entrypoint) from pgqueuer where entrypoint > found.entrypoint)
        from found where entrypoint is not null)
    select entrypoint from found where entrypoint is not null"""


def engine_queries(driver: "Driver") -> "Queries":
    from pgqueuer import Queries
    from pgqueuer.adapters.persistence import qb
    from pgqueuer.domain.settings import DBSettings

    # The defaults. PgQueuer would take its names from variables as common as CHANNEL.
    names = DBSettings.model_construct()
    return Queries(
        driver,
        qb.QueryBuilderEnvironment(settings=names),
        qb.QueryQueueBuilder(settings=names),
        qb.QuerySchedulerBuilder(settings=names),
    )


async def install(db: asyncpg.Connection) -> None:
    from pgqueuer import AsyncpgDriver

    await engine_queries(AsyncpgDriver(db)).install()
    await db.execute(_TRIGGERS)
