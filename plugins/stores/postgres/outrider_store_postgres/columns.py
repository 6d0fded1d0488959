"""Values as columns hold them: PostgreSQL's text has no NUL, and its indexes no long keys."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import TypeVar

import asyncpg

from outrider import Batch

T = TypeVar("T")


def escape(text: str) -> str:
    return text.replace("\x01", "\x01\x03").replace("\x00", "\x01\x02")


def unescape(text: str) -> str:
    return text.replace("\x01\x02", "\x00").replace("\x01\x03", "\x01")


def digest(*parts: str) -> bytes:
    """Return a short key that stands for these texts, however long they are."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:20]


def batch(
    rows: Sequence[asyncpg.Record], size: int, item: Callable[[asyncpg.Record], T], cursor: str
) -> Batch[T]:
    """`cursor` names the column from which the next batch starts."""
    return Batch([item(row) for row in rows], str(rows[-1][cursor]) if len(rows) == size else None)
