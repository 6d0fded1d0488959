"""Passages by vector, in pgvector.

Each scope and model is a collection with its own table and HNSW graph. So a model may have any
dimension, and one tenant's vectors never crowd another's out of a search.
"""

import math
from collections.abc import Collection, Sequence

from asyncpg import Connection

from outrider import Backlog, Embedding, Neighbour, Scope

from .database import Database

# pgvector builds no graph for longer vectors, which are therefore all compared.
_MAX_GRAPH_DIMENSIONS = 4000

_FIND = """
select c.id from index_scopes s join index_collections c on c.scope = s.id
where s.owner = $1 and s.access = $2 and c.model = $3 for key share of s
"""
_CREATE = """
with collection as (
    insert into index_collections (scope, model, backlog)
    select id, $2, pages from index_scopes where id = $1 on conflict do nothing returning id
), backlog as (
    insert into index_backlog select key, collection.id, 0, passages from collection, index_pages
    where scope = $1)
select id from collection
"""
_BACKLOG = """
select coalesce(c.backlog, s.pages) as pages, array(
    (select array[key, next] from index_backlog where collection = c.id order by key limit $4)
    union all
    (select array[key, 0] from index_pages where c.id is null and scope = s.id
    order by key limit $4)
) as next
from index_scopes s left join index_collections c on c.scope = s.id and c.model = $3
where s.owner = $1 and s.access = $2
"""
# A page that is locked is being embedded or removed by another process.
_CLAIM = """
select key, next from index_backlog where collection = $1 and key = any($2) for update skip locked
"""
_ADVANCE = """
with done as (
    merge into index_backlog b using unnest($2::bigint[], $3::integer[]) n (key, next)
    on b.collection = $1 and b.key = n.key
    when matched and n.next >= b.passages then delete
    when matched then update set next = n.next
    returning n.next >= b.passages as is_whole)
update index_collections set backlog = backlog - (select count(*) from done where is_whole)
where id = $1
"""
_FOLLOW = """
with added as (
    insert into index_backlog select key, $1, 0, passages from index_pages
    where scope = $2 and key = any($3) returning 1
), removed as (delete from index_backlog where collection = $1 and key = any($4) returning 1)
select (select count(*) from added) - (select count(*) from removed)
"""


def table(collection: int) -> str:
    return f"index_vectors_{collection:d}"


async def collections(db: Connection, scope_id: int) -> list[int]:
    rows = await db.fetch("select id from index_collections where scope = $1 order by id", scope_id)
    return [row["id"] for row in rows]


async def find(db: Connection, scope: Scope, model: str) -> int | None:
    """Return the collection's id, and keep its scope from being cleared in this transaction."""
    collection: int | None = await db.fetchval(_FIND, scope.owner, scope.access, model)
    return collection


async def create(db: Connection, scope_id: int, model: str, dimensions: int) -> None:
    """The caller holds the scope's lock, so no page slips past the new backlog."""
    collection = await db.fetchval(_CREATE, scope_id, model)
    if collection is None:
        return
    name = table(collection)
    await db.execute(f"""
        create table {name} (
            key bigint not null, start integer not null, stop integer not null,
            vector halfvec({dimensions:d}) not null
        ) with (toast_tuple_target = 8160);
        create index on {name} (key)""")
    if dimensions <= _MAX_GRAPH_DIMENSIONS:
        await db.execute(f"create index on {name} using hnsw (vector halfvec_cosine_ops)")


async def add(db: Connection, collection: int, embeddings: Sequence[Embedding]) -> None:
    rows = await db.fetch(_CLAIM, collection, list({each.key for each in embeddings}))
    lacking = {row["key"]: row["next"] for row in rows}
    new = []
    for each in embeddings:
        if lacking.get(each.key) == each.number:
            new.append((each.key, each.start, each.end, each.vector))
            lacking[each.key] += 1
    if new:
        sql = f"insert into {table(collection)} values ($1, $2, $3, $4::real[]::halfvec)"
        await db.executemany(sql, new)
        await db.execute(_ADVANCE, collection, [*lacking], [*lacking.values()])


async def follow(
    db: Connection, scope_id: int, added: Sequence[int], removed: Sequence[int]
) -> None:
    """Put new pages in each backlog of the scope, and drop the vectors of removed ones."""
    for collection in await collections(db, scope_id):
        # In the order in which `add` locks: the backlog's rows, and last its count.
        growth = await db.fetchval(_FOLLOW, collection, scope_id, added, removed)
        if removed:
            await db.execute(f"delete from {table(collection)} where key = any($1)", removed)
        sql = "update index_collections set backlog = backlog + $2 where id = $1"
        await db.execute(sql, collection, growth)


async def clear(db: Connection, scope_id: int) -> None:
    for collection in await collections(db, scope_id):
        await db.execute("delete from index_backlog where collection = $1", collection)
        await db.execute(f"drop table {table(collection)}")
    await db.execute("delete from index_collections where scope = $1", scope_id)


async def backlog(database: Database, scope: Scope, model: str, limit: int) -> Backlog:
    rows = await database.fetch(_BACKLOG, scope.owner, scope.access, model, limit)
    return Backlog(rows[0]["pages"], dict(rows[0]["next"])) if rows else Backlog(0, {})


async def nearest(
    database: Database,
    scope: Scope,
    model: str,
    vector: Sequence[float],
    only: Collection[int] | None,
    limit: int,
) -> list[Neighbour]:
    sql = "select * from index_nearest($1, $2, $3, $4, $5, $6)"
    keys = None if only is None else list(only)
    rows = await database.fetch(sql, scope.owner, scope.access, model, vector, keys, limit)
    # A vector of zeros has no direction.
    return [
        Neighbour(key, start, end, 0.0 if math.isnan(distance) else 1 - distance)
        for key, start, end, distance in rows
    ]
