"""The plain export: a snapshot on each line, each URL's oldest first."""

import math
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from outrider import Host, Json, Page, PageDetails, Redirect, Scope, Version, clean_url, each_of

from .files import decode, encode, lines, reading_line

_DETAILS = {
    "links": list,
    "images": list,
    "metadata": dict,
    "omitted": dict,
    "anchors": dict,
    "warnings": list,
}
_SMALLEST_STEP = 0.001


@dataclass
class Exported:
    """What was written, and what the form has no place for."""

    pages: int = 0
    snapshots: int = 0
    redirects: int = 0
    private: set[str] = field(default_factory=set)
    other_views: set[str] = field(default_factory=set)
    of_channels: set[tuple[str, str]] = field(default_factory=set)


@dataclass(frozen=True, order=True, slots=True)
class _Line:
    """Sorts as the file does."""

    url: str
    current: bool
    order: float
    content_hash: str
    offset: int


def _row(version: Version) -> Json:
    page = version.page
    row = {
        "url": page.url,
        "title": page.title,
        "fetched_at": page.fetched_at,
        "seen_at": version.seen_at,
        "current": version.current,
        "content_hash": page.content_hash,
        "markdown": page.markdown,
    }
    if version.current:
        row |= {name: getattr(page.details, name) for name in _DETAILS}
    return row


async def write_pages(host: Host, file: IO[bytes], folder: Path) -> Exported:
    """The archive gives versions in its own order, so they wait in a scratch file in `folder`."""
    exported = Exported()
    written: list[_Line] = []
    with tempfile.TemporaryFile(dir=folder) as scratch:
        async for entry in each_of(partial(host.store.archive.dump, None)):
            if isinstance(entry, Redirect):
                exported.redirects += 1
            if not isinstance(entry, Version):
                continue
            page = entry.page
            if entry.scope.owner:
                exported.of_channels.add((entry.scope.owner, page.url))
            elif entry.scope.access:
                exported.private.add(page.url)
            elif page.view:
                exported.other_views.add(page.url)
            else:
                offset = scratch.tell()
                written.append(
                    _Line(page.url, entry.current, entry.order, page.content_hash, offset)
                )
                scratch.write(encode(_row(entry)))
        for line in _last_of_each_snapshot(written):
            scratch.seek(line.offset)
            file.write(scratch.readline())
            exported.snapshots += 1
    exported.pages = len({line.url for line in written})
    return exported


def _last_of_each_snapshot(written: Iterable[_Line]) -> list[_Line]:
    return sorted({(line.url, line.content_hash): line for line in sorted(written)}.values())


def _time(row: Json, name: str, otherwise: float) -> float:
    try:
        seconds = float(row.get(name) or otherwise)
    except (ValueError, TypeError, OverflowError):
        seconds = math.nan
    if not math.isfinite(seconds):
        raise ValueError(f"its {name} is not a number of seconds since 1970")
    # A time in the future would outrank every later fetch.
    return otherwise if seconds > time.time() else max(seconds, 0)


def _page(row: Json, undated: float) -> Page:
    title, markdown = row.get("title") or "", row["markdown"]
    if not isinstance(title, str) or not isinstance(markdown, str):
        raise ValueError("its title and markdown must be text")
    if not title.encode() + markdown.encode():
        raise ValueError("it holds no page")
    details = {
        name: row[name] for name, kind in _DETAILS.items() if isinstance(row.get(name), kind)
    }
    details["anchors"] = {
        name: offset
        for name, offset in details.get("anchors", {}).items()
        if isinstance(offset, int) and 0 <= offset < len(markdown)
    }
    details["warnings"] = [str(each) for each in details.get("warnings", ())]
    fetched_at = _time(row, "fetched_at", undated)
    page = Page(clean_url(row["url"]), title, markdown, fetched_at, details=PageDetails(**details))
    if page.content_hash != row.get("content_hash", page.content_hash):
        raise ValueError("its markdown does not match its content_hash")
    return page


def read_pages(path: Path) -> Iterator[Version]:
    """Where no line says which snapshot is current, the newest is."""
    last_order: dict[str, float] = {}
    for number, line in lines(path):
        # The file's own time is the same at a second import, which then adds nothing.
        undated = min(path.stat().st_mtime, time.time()) + number * _SMALLEST_STEP / 1000
        with reading_line(path, number):
            row = decode(line)
            page, current = _page(row, undated), row.get("current", True)
            if not isinstance(current, bool):
                raise ValueError("its `current` must be true or false")
            seen_at = order = _time(row, "seen_at", page.fetched_at)
        # The clock may have been set back since the snapshots before the current one.
        if row.get("current") and page.url in last_order:
            order = max(order, last_order[page.url] + _SMALLEST_STEP)
        last_order[page.url] = max(order, last_order.get(page.url, 0))
        yield Version(Scope(), page, seen_at, order, current)
