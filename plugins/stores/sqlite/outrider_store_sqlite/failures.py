"""Say what is wrong with a data folder."""

import re
from pathlib import Path

from outrider import OutriderError

# Lance reports the system's errors as text.
_NO_ROOM = re.compile(r"No space left|not enough space|quota exceeded|File too large", re.I)
_NOT_THE_FILES = re.compile(r"Permission denied|Read-only|Too many open|allocate memory", re.I)


def _name(error: BaseException) -> str:
    return str(getattr(error, "sqlite_errorname", ""))


def is_full(error: BaseException) -> bool:
    by_sqlite = _name(error).startswith(("SQLITE_FULL", "SQLITE_IOERR"))
    return by_sqlite or bool(_NO_ROOM.search(str(error)))


def is_corrupt(error: BaseException) -> bool:
    return _name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_the_machines_fault(error: BaseException) -> bool:
    """Say whether a failure leaves the files sound."""
    busy = _name(error).startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN"))
    unrelated = isinstance(error, TimeoutError | MemoryError) or _NOT_THE_FILES.search(str(error))
    return is_full(error) or busy or bool(unrelated)


def explain(error: BaseException, folder: Path) -> OutriderError:
    if is_full(error):
        message = f"The disk that holds {folder} is full or failing ({str(error)[:200]})."
        hint = "Free some space, or use `cache` with `clear`. What was stored before is intact."
        return OutriderError("disk_full", message, hint, status=507)
    if is_corrupt(error):
        return damaged(str(error), folder)
    message = f"The store in {folder} cannot be used: {str(error)[:200].rstrip('.')}."
    hint = "Check that the folder is yours to write, or set OUTRIDER_DATA_DIR to another."
    return OutriderError("store_unavailable", message, hint, status=503)


def damaged(cause: str, folder: Path) -> OutriderError:
    hint = (
        "Stop Outrider, move the files ledger.sqlite* away, and import your backup if you have one."
    )
    message = f"The store in {folder} is damaged: {cause[:200]}."
    return OutriderError("store_unavailable", message, hint, status=503)
