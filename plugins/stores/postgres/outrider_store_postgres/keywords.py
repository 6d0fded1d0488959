"""Passages by keyword, and exact counts of their terms, which each write keeps up to date."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from asyncpg import Connection

from outrider import IndexedPassage, KeywordCandidates, PageTerms, Scope

from .database import Database
from .index_schema import SEGMENT_PASSAGES
from .tokens import PageTokens, token

NO_CANDIDATES = KeywordCandidates([], {}, {}, 0, 0, 0)

_ADD_PAGE = "insert into index_pages values ($1, $2, $3, $4, $5, $6)"
_ADD_PASSAGE = f"""
insert into index_passages values (
    $1, $2, $3, $4, $5, $6::bigint[] || index_segment($2, $9::bigint / {SEGMENT_PASSAGES}), $7, $8)
"""
_ADD_COUNTS = """
with totals as (
    update index_scopes set
        pages = pages + $2, passages = passages + $3, ever_added = ever_added + $3,
        terms = terms + $4
    where id = $1)
insert into index_frequencies select *, $1 from unnest($5::bigint[], $6::integer[]) order by 1
on conflict (scope, token) do update set passages = index_frequencies.passages + excluded.passages
"""
_REMOVE = """
with gone_pages as (
    delete from index_pages where scope = $1 and key = any($2) returning passages, length
), gone_passages as (
    delete from index_passages where scope = $1 and key = any($2) returning tokens
), totals as (
    update index_scopes s set
        pages = s.pages - gone.pages, passages = s.passages - gone.passages,
        terms = s.terms - gone.terms
    from (select count(*), sum(passages), sum(length) from gone_pages) gone (pages, passages, terms)
    where id = $1
)
merge into index_frequencies f
using (
    select token, count(*) from gone_passages, unnest(trim_array(tokens, 1)) token group by token
) lost on f.scope = $1 and f.token = lost.token
when matched and f.passages = lost.count then delete
when matched then update set passages = f.passages - lost.count
"""


async def add(
    db: Connection, scope_id: int, ever_added: int, pages: Mapping[int, PageTokens]
) -> None:
    """Add pages that the scope does not hold."""
    page_rows, passage_rows, terms = [], [], 0
    holders: Counter[int] = Counter()
    for key, page in pages.items():
        counts, length = page.counts, page.counts.total()
        page_rows.append((key, scope_id, len(page.passages), length, [*counts], [*counts.values()]))
        terms += length
        for each in page.passages:
            passage = each.passage
            place = (key, scope_id, passage.start, passage.end, len(passage.terms))
            text = " ".join(passage.terms).encode()
            passage_rows.append((*place, each.tokens, each.counts, text, ever_added))
            holders.update(each.tokens)
            ever_added += 1
    await db.executemany(_ADD_PAGE, page_rows)
    await db.executemany(_ADD_PASSAGE, passage_rows)
    totals = (len(pages), len(passage_rows), terms)
    await db.execute(_ADD_COUNTS, scope_id, *totals, [*holders], [*holders.values()])


async def remove(db: Connection, scope_id: int, keys: Sequence[int]) -> None:
    """Remove pages that the scope holds."""
    await db.execute(_REMOVE, scope_id, keys)


async def search(
    database: Database, scope: Scope, terms: Sequence[str], only: Collection[int] | None, limit: int
) -> KeywordCandidates:
    wanted = list(dict.fromkeys(terms))
    rows = await database.fetch(
        "select * from index_search($1, $2, $3, $4, $5)",
        scope.owner,
        scope.access,
        [token(scope, term) for term in wanted],
        None if only is None else list(only),
        limit,
    )
    if not rows:
        return NO_CANDIDATES
    [row] = rows

    def by_term(counts: Sequence[int | None]) -> dict[str, int]:
        return {term: count for term, count in zip(wanted, counts, strict=True) if count}

    return KeywordCandidates(
        [
            IndexedPassage(key, start, end, text.decode().split())
            for key, start, end, text in row["found_passages"] or ()
        ],
        {
            key: PageTerms(length, by_term(counts))
            for key, length, counts in row["found_pages"] or ()
        },
        by_term(row["frequencies"]),
        row["total_pages"],
        row["total_passages"],
        row["total_terms"],
    )
