"""One Lance table of passages. Its caller holds the index lock; importing this takes seconds."""

import shutil
import warnings
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import lancedb
import pyarrow as pa
from lancedb.index import FTS, IvfSq
from lancedb.query import MatchQuery

from .feed import Mark, Row

# Readers hold the lock too, so no version but the newest is in use.
warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")

_MB = 2**20
_LOOSE_WRITES = 16
_FRAGMENT_ROWS = 20_000
# Below this many vectors, comparing with all of them is as quick as an index, and exact.
_ANN_ROWS = 10_000
_PROBES = 24
_FIELDS = {"page": pa.int64(), "scope": pa.string(), "start": pa.int32(), "end": pa.int32()}
_SESSION = lancedb.Session(index_cache_size_bytes=192 * _MB, metadata_cache_size_bytes=16 * _MB)


class Table:
    """`column` is `terms` for the keyword table, or `vector`."""

    def __init__(self, folder: Path, column: str) -> None:
        self.folder = folder
        self._column = column
        self._table: Any = None
        self._opened_at: Mark | None = None

    def _connect(self) -> Any:
        return lancedb.connect(self.folder, session=_SESSION)

    def _open(self, mark: Mark) -> Any:
        if mark != self._opened_at:
            self._table = self._connect().open_table(mark.table)
            self._opened_at = Mark(**vars(mark))
        return self._table

    def drop(self) -> None:
        self._table = self._opened_at = None
        (self.folder / "mark.json").unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def append(self, rows: Sequence[Row], values: Sequence[Any]) -> None:
        """Add whole pages, in the order of their ids."""
        kind = pa.string() if self._column == "terms" else pa.list_(pa.float32(), len(values[0]))
        columns = {n: pa.array([getattr(r, n) for r in rows], t) for n, t in _FIELDS.items()}
        data = pa.table(columns | {self._column: pa.array(values, kind)})
        mark = Mark.load(self.folder)
        if not mark.table:
            self.drop()
            mark = Mark()
            self.folder.mkdir(mode=0o700, parents=True)
            table = self._connect().create_table(mark.table, data)
            if self._column == "terms":
                # The terms are already stems and character pairs, the same as in the ledger.
                config = FTS(
                    base_tokenizer="whitespace",
                    stem=False,
                    remove_stop_words=False,
                    ascii_folding=False,
                    max_token_length=200,
                )
                table.create_index("terms", config=config)
        else:
            table = self._open(mark)
            if mark.writing:
                table.delete(f"page > {mark.page}")
            mark.writing = True
            mark.save(self.folder)
            table.add(data)
        mark.page, mark.writing = rows[-1].page, False
        self._wrote(mark)

    def retire(self, newest: int, pages: Sequence[int]) -> None:
        mark = Mark.load(self.folder)
        if mark.table and newest != mark.retired:
            if pages:
                self._open(mark).delete(f"page in ({','.join(map(str, pages))})")
            mark.retired = newest
            self._wrote(mark)

    def _wrote(self, mark: Mark) -> None:
        mark.loose_writes += 1
        mark.save(self.folder)
        # Tidying rewrites the vector index, so a large one waits for more writes.
        if mark.loose_writes >= _LOOSE_WRITES * (1 + mark.indexed_rows // _ANN_ROWS):
            self.tidy()

    def tidy(self, *, erase: bool = False) -> None:
        """Merge small writes, index them, and delete old versions. `erase` rewrites deletions."""
        mark = Mark.load(self.folder)
        if not mark.table or not (mark.loose_writes or erase):
            return
        table = self._open(mark)
        options = {"target_rows_per_fragment": _FRAGMENT_ROWS}
        if erase:
            options["materialize_deletions_threshold"] = 0
        count = table.count_rows() if self._column == "vector" else 0
        if mark.indexed_rows and erase:
            table.drop_index("vector_idx")
            mark.indexed_rows = 0
        if count >= max(_ANN_ROWS, 4 * mark.indexed_rows):
            config = IvfSq(distance_type="cosine", num_partitions=int(count**0.5))
            table.create_index("vector", config=config, replace=True)
            mark.indexed_rows = count
        table.optimize(
            cleanup_older_than=timedelta(0), delete_unverified=True, compaction_options=options
        )
        mark.loose_writes = 0
        mark.save(self.folder)
        self._opened_at = None

    def search(self, wanted: Any, condition: str, limit: int) -> list[tuple[int, int, int, float]]:
        """Return page, start, end and score of the best passages."""
        mark = Mark.load(self.folder)
        if not mark.table:
            return []
        table = self._open(mark)
        if self._column == "terms":
            query, measure = table.search(MatchQuery(wanted, "terms"), query_type="fts"), "_score"
        else:
            query, measure = table.search(wanted).distance_type("cosine"), "_distance"
            query = query.minimum_nprobes(_PROBES).maximum_nprobes(0 if condition else _PROBES)
        if condition:
            query = query.where(condition, prefilter=True)
        names = ["page", "start", "end", measure]
        found = query.select(names).limit(limit).to_arrow()
        rows = zip(*(found[name].to_pylist() for name in names), strict=True)
        return [(p, a, b, x if measure == "_score" else 1 - x) for p, a, b, x in rows]
