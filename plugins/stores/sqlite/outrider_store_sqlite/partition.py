"""The folder in which an index keeps one scope: its lock, its catalog's file, and its repair."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from outrider import OutriderError, Scope, content_hash

from .failures import explain, is_the_machines_fault

T = TypeVar("T")
_BUSY_SECONDS = 60
_LOCK_SECONDS = 240
_READ_TRIES = 3


class Partition:
    """Writers take turns under a file lock, which dies with its holder. Readers take none.

    The catalog has a rollback journal and is opened for each use, so reading needs no free space
    and the folder can be deleted at any time.
    """

    def __init__(self, data_dir: Path, kind: str, scope: Scope, schema: str) -> None:
        self._data_dir, self._schema = data_dir, schema
        self._all_kinds = data_dir / "index" / content_hash(f"{scope.owner}\n{scope.access}")[:16]
        self.folder = self._all_kinds / kind
        self._catalog = self.folder / "catalog.sqlite"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._all_kinds.parent.mkdir(mode=0o700, exist_ok=True)
            path = self._all_kinds.with_suffix(".lock")
            with FileLock(path, timeout=_LOCK_SECONDS, poll_interval=0.005):
                yield
        except OSError as error:
            raise explain(error, self._data_dir) from error

    def _open(self) -> sqlite3.Connection:
        uri = f"{self._catalog.as_uri()}?mode=rw"
        return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)

    def _create(self) -> None:
        """The catalog appears whole, and never beside the files of an earlier one."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(mode=0o700, parents=True)
        draft = self._catalog.with_suffix(".new")
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(f"pragma auto_vacuum = full; begin; {self._schema}; commit")
        draft.replace(self._catalog)

    def _read(self, work: Callable[[sqlite3.Connection], T], if_empty: T) -> T:
        if not self._catalog.exists():
            return if_empty
        with closing(self._open()) as db:
            return work(db)

    def read(self, work: Callable[[sqlite3.Connection], T], if_empty: T) -> T:
        for _ in range(_READ_TRIES):
            try:
                return self._read(work, if_empty)
            except BaseException:  # A writer may have replaced a file; a panic is no Exception.
                continue
        # With no writer at work, a failure is the files' own.
        with self._locked(), self._repairing():
            return self._read(work, if_empty)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """`work` makes its own transactions."""
        with self._locked(), self._repairing():
            if not self._catalog.exists():
                self._create()
            with closing(self._open()) as db:
                db.execute("pragma secure_delete = on")
                return work(db)

    @contextmanager
    def _repairing(self) -> Iterator[None]:
        try:
            yield
        except (OutriderError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            if is_the_machines_fault(error):
                raise explain(error, self._data_dir) from error
            self._delete(self.folder)
            message = f"The index was damaged, and will be rebuilt: {str(error)[:200]}"
            raise OutriderError("index_damaged", message, "Call again.", status=503) from error

    def _delete(self, folder: Path) -> None:
        # Without its catalog, what a crash leaves of a folder counts as empty.
        for catalog in folder.glob("**/catalog.sqlite"):
            catalog.unlink()
        if folder.exists():
            shutil.rmtree(folder)

    def clear(self) -> None:
        if self._all_kinds.exists():
            with self._locked():
                self._delete(self._all_kinds)

    def drop_other_kinds(self) -> None:
        """Another store may have indexed this data folder too, and would keep what was erased."""
        if others := [folder for folder in self._all_kinds.glob("*") if folder != self.folder]:
            with self._locked():
                for folder in others:
                    self._delete(folder)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("begin immediate")
        yield
