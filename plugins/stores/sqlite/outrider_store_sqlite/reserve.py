"""A file that holds some disk space back, since SQLite needs room even to read and to delete."""

import os
from contextlib import suppress
from pathlib import Path

_LEAST, _MOST = 2**19, 2**23
ENOUGH_TO_OPEN = 2**16


class Reserve:
    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        self._path = ledger.with_suffix(".reserve")

    def fill(self) -> None:
        """Grow with the ledger, as far as there is room."""
        with suppress(OSError), open(self._path, "ab") as file:
            wanted = min(max(self._ledger.stat().st_size // _LEAST, 1) * _LEAST, _MOST)
            # Random, so that a file system that compresses holds the space too.
            file.write(os.urandom(max(wanted - file.tell(), 0)))

    def release(self, size: int = _MOST) -> None:
        with suppress(OSError):
            os.truncate(self._path, max(self._path.stat().st_size - size, 0))
