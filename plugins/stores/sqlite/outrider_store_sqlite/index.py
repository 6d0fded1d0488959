"""Passages by keyword, in SQLite's FTS5."""

import json
from collections.abc import Collection, Sequence
from sqlite3 import Connection

import anyio

from outrider import IndexedPassage, KeywordCandidates, Scope

from . import catalog
from .partition import Partition, transaction

_PUNCTUATION = "!\"#$%&''()*+,-./:;<=>?@[\\]^_`{|}~"
# In an option of a virtual table, the quotes of that string are doubled once more.
_TOKENIZER = f"ascii tokenchars '{_PUNCTUATION}'".replace('"', '""')


class SqliteIndex(catalog.CatalogIndex):
    kind = "sqlite"
    schema = f"""
    create table passages (id integer primary key, key integer not null, start not null, end not null);
    create index passages_by_key on passages (key);
    create virtual table words using fts5 (terms, tokenize = "{_TOKENIZER}")"""

    async def update(
        self,
        scope: Scope,
        added: Sequence[IndexedPassage],
        removed: Collection[int],
        *,
        expected: str,
        checkpoint: str,
    ) -> bool:
        def update(db: Connection) -> bool:
            if catalog.checkpoint(db) != expected:
                return False
            new, gone = catalog.unheld(db, added), catalog.held(db, removed)
            with transaction(db):
                for passage in new:
                    place = [passage.key, passage.start, passage.end]
                    row = db.execute("insert into passages values (null, ?, ?, ?)", place).lastrowid
                    sql = "insert into words (rowid, terms) values (?, ?)"
                    db.execute(sql, [row, " ".join(passage.terms)])
                for key in gone:
                    sql = "delete from words where rowid in (select id from passages where key = ?)"
                    db.execute(sql, [key])
                    db.execute("delete from passages where key = ?", [key])
                catalog.update(db, new, gone, checkpoint)
            return True

        return await anyio.to_thread.run_sync(self.partition(scope).write, update)

    async def search(
        self, scope: Scope, terms: Sequence[str], only: Collection[int] | None, limit: int
    ) -> KeywordCandidates:
        def search(db: Connection) -> KeywordCandidates:
            # In quotes, a term is never an operator.
            wanted = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
            sql = """select p.key, p.start, p.end, p.id from words cross join passages p
                on p.id = words.rowid where words match :wanted
                and (:only is null or p.key in (select value from json_each(:only)))
                order by bm25(words), p.key, p.start limit :limit"""
            keys = None if only is None else json.dumps(list(only))
            with db:
                db.execute("begin")
                rows = db.execute(sql, {"wanted": wanted, "only": keys, "limit": limit}).fetchall()
                found = [IndexedPassage(key, a, b, _terms(db, row)) for key, a, b, row in rows]
            return catalog.candidates(db, terms, found)

        if not terms:
            return catalog.NO_CANDIDATES
        read = self.partition(scope).read
        return await anyio.to_thread.run_sync(read, search, catalog.NO_CANDIDATES)

    def erase_removed(self, db: Connection, partition: Partition) -> None:
        db.execute("insert into words (words) values ('optimize')")


def _terms(db: Connection, row: int) -> list[str]:
    return str(db.execute("select terms from words where rowid = ?", [row]).fetchone()[0]).split()
