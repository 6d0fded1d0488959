"""JSON Lines files, written whole or not at all, and read with errors that name the line."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from outrider import Json, OutriderError, compact, invalid

NOTHING_IMPORTED = "Nothing was imported."


def encode(row: Json) -> bytes:
    # Half a surrogate pair becomes its JSON escape.
    return compact(row).encode(errors="backslashreplace") + b"\n"


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, readable by its owner alone, that gets its name once it is complete."""
    try:
        handle, draft = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
        try:
            with open(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}."
        raise invalid(message, "Choose another path, or make room.") from None


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            if not file.seekable():
                message = f"{path} is a pipe, and cannot be checked before it is imported."
                raise invalid(message, "Save it as a file first.")
            for number, line in enumerate(file, 1):
                if text := line.strip():
                    yield number, text
    except OSError as error:
        raise invalid(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    except UnicodeDecodeError:
        raise invalid(f"{path} is not saved as UTF-8, or is cut off.", NOTHING_IMPORTED) from None


def decode(line: str) -> Json:
    try:
        row = json.loads(line)
    except json.JSONDecodeError:
        raise ValueError("it is cut off, or is not one whole JSON object") from None
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    return row


@contextmanager
def reading_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise invalid(f"Line {number} of {path} lacks {error}.", NOTHING_IMPORTED) from None
    except (ValueError, TypeError, AttributeError, RecursionError, OutriderError) as error:
        message = f"Line {number} of {path} cannot be imported: {str(error).rstrip('.')}."
        raise invalid(message, NOTHING_IMPORTED) from None
