"""The `cache` tool, and the commands that export, import and index what is stored."""

from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from outrider import Command, Host, Json, Tool, drop, hookimpl, lazy, shorten
from outrider.schema import (
    array,
    choice,
    flag,
    integer,
    mapping,
    nullable,
    number,
    record,
    text,
    texts,
)


def _render_cleared(reply: Json) -> str:
    if "would_clear" in reply:
        lines = [f"Would clear {reply['would_clear']} pages. Nothing was erased."]
    else:
        lines = [f"Cleared {reply['cleared']} pages."]
    lines += [f"{row['pages']:>7}  {row['host']}" for row in reply.get("hosts", [])]
    if "warning" in reply:
        lines.append(reply["warning"])
    return "\n".join(lines)


def _render_row(row: Json) -> str:
    from outrider_lib_core.evidence import place_of, without_targets

    lines = [row.get("title"), f"  {row['url']}"]
    lines += [f"  {note}" for note in (place_of(row), row.get("warning")) if note]
    text = row.get("markdown") or without_targets(row.get("excerpt", ""))
    lines.append("  > " + text.replace("\n", "\n  > "))
    return "\n".join(filter(None, lines))


def _render(reply: Json) -> str:
    if "cleared" in reply:
        return _render_cleared(reply)
    rows = [_render_row(row) for row in reply.get("results", [])]
    lines = [
        f"{row['seen_at']}  {row['content_hash']}  {row['title']}"
        for row in reply.get("history", [])
    ]
    lines += [
        f"{row['url']}  {row.get('error') or row.get('diff_summary') or 'unchanged'}"
        for row in reply.get("changes", [])
    ]
    lines += [f"{name}: {value}" for name, value in reply.get("stats", {}).items()]
    shown = "\n\n".join(rows) or "\n".join(lines) or "No stored page matches."
    return f"{shown}\n\nnote: {reply['warning']}" if "warning" in reply else shown


CACHE = Tool(
    name="cache",
    category="kb",
    description="Search the pages read so far, offline and at once. Try it before `search`.",
    parameters={
        "query": text("A question or keywords.", maxLength=2000),
        "mode": choice(["fts", "hybrid"], "hybrid adds meaning: better, slower.", default="fts"),
        "url_pattern": text("A glob: *example.com*", maxLength=2000),
        "since": text("An ISO date."),
        "limit": integer("Results.", minimum=1, maximum=200, default=20),
        "history": text("A URL: list its snapshots."),
        "stats": flag("Count what is stored."),
        "check_changes": flag("Fetch the matching pages again."),
        "clear": flag("Erase the matching pages."),
        "urls": texts("With clear: exactly these stored pages.", minItems=1, maxItems=5000),
        "dry_run": flag("With clear: only count."),
        "include_full_markdown": flag("Add each page's text."),
        "use_auth": flag("Look among pages read signed in."),
    },
    positional=["query"],
    output_schema=record(
        results=array(
            record(
                url=text(),
                title=text(),
                page=integer("Of a PDF."),
                warning=text("About its document."),
                section_heading=nullable(text()),
                table_header=text(),
                excerpt=text(),
                source_span=record(start=integer(), end=integer()),
                citation_id=text(),
                content_hash=text(),
                score=number(),
                fetched_at=text(),
                markdown=text(),
            )
        ),
        stats=record(
            total_urls=integer(),
            total_snapshots=integer(),
            total_size_mb=number(),
            oldest=nullable(text()),
            newest=nullable(text()),
            pending_embeddings=integer(),
        ),
        history=array(record(content_hash=text(), title=text(), seen_at=text(), chars=integer())),
        changes=array(mapping()),
        cleared=integer(),
        would_clear=integer("With dry_run."),
        hosts=array(record(host=text(), pages=integer()), "Whose pages clear matched."),
        warning=text(),
    ),
    run=lazy("outrider_tool_cache.run:run"),
    cuts=lambda arguments: [
        shorten("results.markdown", floor=2000),
        shorten("results", floor=1),
        shorten("results.markdown"),
        shorten("history"),
        shorten("changes"),
        shorten("hosts"),
        drop("results.content_hash", "results.fetched_at", "results.score", label="details"),
        drop("results.excerpt", "results.source_span", "results.citation_id", label="excerpts"),
    ],
    lean=lazy("outrider_tool_cache.results:lean"),
    lean_budget=1400,
    unlisted=("since", "check_changes", "include_full_markdown", "use_auth", "urls"),
    render=_render,
    read_only=False,
    deadline=300,
    priority=13,
)


def _file(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a JSON Lines file")


def _export_flags(parser: ArgumentParser) -> None:
    _file(parser)
    about = "write a backup: every owner's pages, watches, channels, login and settings"
    parser.add_argument("--all", action="store_true", help=about)


@hookimpl
def tools() -> list[Tool]:
    return [CACHE]


@hookimpl
def commands(host: Host) -> list[Command]:
    def command(module: str) -> Callable[[Namespace], Awaitable[int]]:
        return partial(lazy(f"outrider_tool_cache.{module}:run"), host)

    export = "Write the stored pages, or a whole backup, to a file."
    index = "Finish indexing and embedding the stored pages."
    return [
        Command("export", export, command("export"), _export_flags, 80),
        Command("import", "Add what an export holds.", command("restore"), _file, 80),
        Command("index", index, command("index"), priority=80),
    ]
