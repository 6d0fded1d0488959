"""`outrider export` and `outrider import`: a snapshot on each line, each URL's oldest first."""

import json
import math
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from outrider import (
    Host,
    Json,
    OutriderError,
    Page,
    PageDetails,
    Scope,
    Version,
    clean_url,
    compact,
    each_of,
    invalid,
)

_DETAILS = {"links": list, "images": list, "metadata": dict, "omitted": dict}


def _line(page: Page) -> str:
    fields = {
        name: getattr(page, name)
        for name in ("url", "title", "fetched_at", "content_hash", "markdown")
    }
    return compact(fields | {name: getattr(page.details, name) for name in _DETAILS}) + "\n"


def _create(path: Path) -> TextIO:
    return path.open("x", encoding="utf-8", newline="\n")


async def export_pages(host: Host, options: Namespace) -> int:
    path, urls = options.file, set()
    try:
        with _create(path) as file:
            async for entry in each_of(partial(host.store.archive.dump, "")):
                if isinstance(entry, Version) and entry.scope == Scope() and not entry.page.view:
                    file.write(_line(entry.page))
                    urls.add(entry.page.url)
    except OSError as error:
        raise invalid(
            f"{path} cannot be written: {error.strerror}.", "Choose another path."
        ) from None
    print(f"Wrote {len(urls)} pages to {path}.")
    return 0


def _page(row: Json) -> Page:
    title, markdown, when = (
        row.get("title") or "",
        row["markdown"],
        float(row.get("fetched_at") or time.time()),
    )
    if (
        not math.isfinite(when)
        or not isinstance(markdown, str)
        or not title.encode() + markdown.encode()
    ):
        raise ValueError("it holds no page")
    details = {
        name: row[name] for name, kind in _DETAILS.items() if isinstance(row.get(name), kind)
    }
    page = Page(
        clean_url(row["url"]),
        title,
        markdown,
        min(max(when, 0), time.time()),
        details=PageDetails(**details),
    )
    if page.content_hash != row.get("content_hash", page.content_hash):
        raise ValueError("its markdown does not match its content_hash")
    return page


def _pages(path: Path) -> Iterator[Page]:
    number, hint = 0, "Nothing was imported."
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):  # noqa: B007
                if line.strip():
                    yield _page(json.loads(line))
    except OSError as error:
        raise invalid(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    except UnicodeDecodeError:
        raise invalid(f"{path} is not saved as UTF-8.", hint) from None
    except KeyError as error:
        raise invalid(f"Line {number} of {path} lacks {error}.", hint) from None
    except (ValueError, TypeError, AttributeError, RecursionError, OutriderError) as error:
        raise invalid(f"Line {number} of {path} is not a stored page: {error}.", hint) from None


async def import_pages(host: Host, options: Namespace) -> int:
    path = options.file
    # The whole file is checked before anything is stored.
    urls = {page.url for page in _pages(path)}
    for page in _pages(path):
        await host.store.archive.load(
            [Version(Scope(), page, page.fetched_at, page.fetched_at, True)]
        )
    print(f"Imported {len(urls)} pages.")
    return 0
