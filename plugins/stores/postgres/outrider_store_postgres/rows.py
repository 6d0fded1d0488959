"""The archive's pages, sources and redirects, to rows and back."""

import json
import zlib

import asyncpg

from outrider import Page, PageDetails, PageUsage, Redirect, Scope, Source, Version

from .columns import digest, escape, unescape

# What `page_of` and `version_of` read. `p` is all null for a version that is history.
VERSION_COLUMNS = """v.id, v.owner, v.access, v.view, v.url, v.title, v.extractor, v.seen_at, v.rank,
    p.key, p.fetched_at, p.fresh_until, p.details,
    (select markdown from snapshots where id = v.snapshot) as markdown"""


def address(scope: Scope, view: str, url: str) -> bytes:
    return digest(scope.owner, scope.access, view, url)


def new_page(scope: Scope, page: Page) -> tuple[object, ...]:
    texts = scope.owner, scope.access, page.view, page.url, page.title, page.details.extractor
    return (
        address(scope, page.view, page.url),
        digest(page.url),
        *map(escape, texts),
        page.content_hash,
        page.markdown.encode(),
        page.key,
        page.fetched_at,
        page.fresh_until,
        json.dumps(vars(page.details)),
    )


def new_source(source: Source | None) -> tuple[object, ...] | None:
    if source is None:
        return None
    return escape(source.content_type), zlib.compress(source.body, 1)


def new_redirect(redirect: Redirect | None) -> tuple[object, ...] | None:
    if redirect is None:
        return None
    scope, view, url, target = redirect.scope, redirect.view, redirect.url, redirect.target
    return (
        address(scope, view, url),
        digest(url),
        address(scope, view, target),
        digest(target),
        *map(escape, (scope.owner, scope.access, view, url, target)),
        redirect.fresh_until,
    )


def _scope_of(row: asyncpg.Record) -> Scope:
    return Scope(unescape(row["owner"]), unescape(row["access"]))


def page_of(row: asyncpg.Record) -> Page:
    url, title, view = (unescape(row[name]) for name in ("url", "title", "view"))
    markdown = row["markdown"].decode()
    if row["details"] is None:
        details = PageDetails(extractor=unescape(row["extractor"]))
        return Page(url, title, markdown, row["seen_at"], 0, view, details)
    details = PageDetails(**json.loads(row["details"]))
    return Page(url, title, markdown, row["fetched_at"], row["fresh_until"], view, details)


def source_of(row: asyncpg.Record) -> Source | None:
    if row.get("zlib") is None:
        return None
    return Source(unescape(row["content_type"]), zlib.decompress(row["zlib"]))


def version_of(row: asyncpg.Record) -> Version:
    is_current = row["details"] is not None
    return Version(
        _scope_of(row), page_of(row), row["seen_at"], row["rank"], is_current, source_of(row)
    )


def redirect_of(row: asyncpg.Record) -> Redirect:
    view, url, target = (unescape(row[name]) for name in ("view", "url", "target"))
    return Redirect(_scope_of(row), view, url, target, row["fresh_until"])


def usage_of(row: asyncpg.Record) -> PageUsage:
    url, title = unescape(row["url"]), unescape(row["title"])
    return PageUsage(url, title, row["snapshots"], row["size"], row["seen"])
