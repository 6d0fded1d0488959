"""A citation's id names a snapshot and a span of it, so it needs no lookup table."""

import re
from dataclasses import dataclass

_HASH_DIGITS = 8
_LENGTH_DIGITS = 4
_ID = re.compile(r"[0-9a-f]{12,20}")


@dataclass(frozen=True)
class CitationId:
    hash_prefix: str
    start: int
    end: int | None
    """None for the 12-digit ids of 0.1.0, whose `start` is modulo 65,536."""


def citation_id(content_hash: str, start: int, end: int) -> str:
    length = min(end - start, 16**_LENGTH_DIGITS - 1)
    return f"{content_hash[:_HASH_DIGITS]}{start:x}{length:0{_LENGTH_DIGITS}x}"


def parse_citation_id(text: str) -> CitationId | None:
    text = text.strip().lower()
    if not _ID.fullmatch(text):
        return None
    prefix, place = text[:_HASH_DIGITS], text[_HASH_DIGITS:]
    if len(place) == _LENGTH_DIGITS:
        return CitationId(prefix, int(place, 16), None)
    start = int(place[:-_LENGTH_DIGITS], 16)
    return CitationId(prefix, start, start + int(place[-_LENGTH_DIGITS:], 16))
