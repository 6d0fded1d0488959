"""The `cache` tool, and the commands that export and import what is stored."""

from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from outrider import Command, Host, Json, Tool, drop, hookimpl, lazy, shorten
from outrider.schema import array, choice, flag, integer, mapping, nullable, number, record, text


def _render(reply: Json) -> str:
    rows = [
        f"{row['title']}\n  {row['url']}\n  > "
        + (row["markdown"] or row["excerpt"]).replace("\n", "\n  > ")
        for row in reply.get("results", [])
    ]
    lines = [
        f"{row['seen_at']}  {row['content_hash']}  {row['title']}"
        for row in reply.get("history", [])
    ]
    lines += [
        f"{row['url']}  {row.get('error') or row.get('diff_summary') or 'unchanged'}"
        for row in reply.get("changes", [])
    ]
    lines += [f"{name}: {value}" for name, value in reply.get("stats", {}).items()]
    lines += [f"Cleared {reply['cleared']} pages."] if "cleared" in reply else []
    shown = "\n\n".join(rows) or "\n".join(lines) or "No stored page matches."
    return f"{shown}\n\nnote: {reply['warning']}" if "warning" in reply else shown


CACHE = Tool(
    name="cache",
    category="kb",
    description="Search the pages read so far, offline and at once. Try it before `search`.",
    parameters={
        "query": text(maxLength=2000),
        "mode": choice(["fts", "hybrid"], "hybrid adds search by meaning.", default="fts"),
        "url_pattern": text("A glob: *example.com*", maxLength=2000),
        "since": text("An ISO date."),
        "limit": integer(minimum=1, maximum=200, default=20),
        "history": text("A URL: list its snapshots."),
        "stats": flag(),
        "check_changes": flag("Fetch the matching pages again."),
        "clear": flag("Erase the matching pages."),
        "include_full_markdown": flag(),
        "use_auth": flag("Look among the pages read with the stored login."),
    },
    positional=["query"],
    output_schema=record(
        results=array(
            record(
                url=text(),
                title=text(),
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
        warning=text(),
    ),
    run=lazy("outrider_tool_cache.run:run"),
    cuts=lambda arguments: [
        shorten("results.markdown", floor=2000),
        shorten("results", floor=1),
        shorten("results.markdown"),
        shorten("history"),
        shorten("changes"),
        drop("results.content_hash", "results.fetched_at", "results.score", label="details"),
        drop("results.excerpt", "results.source_span", "results.citation_id", label="excerpts"),
    ],
    render=_render,
    read_only=False,
    deadline=300,
    priority=13,
)


def _file(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a JSON Lines file")


@hookimpl
def tools() -> list[Tool]:
    return [CACHE]


@hookimpl
def commands(host: Host) -> list[Command]:
    summaries = {
        "export": "Write the stored pages and their history to a file.",
        "import": "Add the pages of an export.",
    }
    return [
        Command(
            name,
            summary,
            partial(lazy(f"outrider_tool_cache.transfer:{name}_pages"), host),
            _file,
            80,
        )
        for name, summary in summaries.items()
    ]
