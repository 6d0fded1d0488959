"""What an index has taken from the ledger, and what it still lacks."""

import json
import os
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sqlite3 import Connection

from outrider import Scope, content_hash
from outrider_lib_core.evidence import passages, plain

# Long enough to hold a whole abstract or a short section; the excerpt is chosen inside it.
_PASSAGE_CHARS = 2000
_BATCH_CHARS = 4_000_000


@dataclass
class Mark:
    """An index's place in the ledger. It is kept beside the table, and read without LanceDB."""

    table: str = field(default_factory=lambda: uuid.uuid4().hex)
    page: int = 0
    retired: int = 0
    writing: bool = False
    """Still set after a crash: the table may then hold rows past `page`."""
    loose_writes: int = 0
    indexed_rows: int = 0

    @classmethod
    def load(cls, folder: Path) -> "Mark":
        try:
            return cls(**json.loads((folder / "mark.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls(table="")

    def save(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "mark.new").write_text(json.dumps(asdict(self)), "utf-8")
        os.replace(folder / "mark.new", folder / "mark.json")


@dataclass(frozen=True)
class Row:
    page: int
    scope: str
    start: int
    end: int
    text: str


def shelf_key(scope: Scope) -> str:
    """Hex digits, so that no owner's name ends up inside a filter expression."""
    return content_hash(f"{scope.owner}\n{scope.access}")[:16]


def count_pending(db: Connection, mark: Mark, scope: Scope | None = None) -> int:
    sql = "select count(*) from pages not indexed where id > ? and view = ''"
    if scope is None:
        return int(db.execute(sql, [mark.page]).fetchone()[0])
    values = [mark.page, scope.owner, scope.access]
    return int(db.execute(f"{sql} and (owner, access) = (?, ?)", values).fetchone()[0])


def pending_rows(db: Connection, after: int, limit: int) -> list[Row]:
    """Return the passages of the next pages; every page has at least one."""
    sql = """select p.id, p.owner, p.access, p.title, s.markdown from pages p not indexed
        join snapshots s on s.id = p.snapshot where p.id > ? and p.view = '' order by p.id limit ?"""
    rows: list[Row] = []
    size = 0
    for page, owner, access, title, markdown in db.execute(sql, [after, limit]):
        key = shelf_key(Scope(owner, access))
        for passage in passages(markdown, _PASSAGE_CHARS):
            context = " - ".join(dict.fromkeys(filter(None, (title, passage.heading))))
            text = f"{context}: {plain(markdown[passage.start : passage.end])}"
            rows.append(Row(page, key, passage.start, passage.end, text))
        if not rows or rows[-1].page != page:
            rows.append(Row(page, key, 0, 0, title))
        size += len(markdown)
        if size > _BATCH_CHARS:
            break
    return rows


def retired_since(db: Connection, mark: Mark) -> tuple[int, list[int]]:
    """Return the newest entry of the retirement log, and the indexed pages that it names."""
    rows = db.execute("select seq, page from retired where seq > ?", [mark.retired]).fetchall()
    newest = max((seq for seq, _ in rows), default=mark.retired)
    return newest, [page for _, page in rows if page <= mark.page]


def has_others(db: Connection, scope: Scope) -> bool:
    """Say whether any page is on another shelf; if none is, a search needs no filter."""
    # The index's two ends tell; a comparison of row values would walk all of it.
    sql = "select owner, access from pages order by owner {0}, access {0} limit 1"
    ends = (db.execute(sql.format(order)).fetchone() for order in ("asc", "desc"))
    return any(end not in (None, (scope.owner, scope.access)) for end in ends)
