"""The `find_similar` tool."""

import re

from outrider import Json, Setting, Tool, drop, hookimpl, lazy, shorten
from outrider.schema import array, choice, flag, integer, mapping, number, record, text, texts

COLD_START_THRESHOLD = Setting(
    "FIND_SIMILAR_COLD_START_THRESHOLD",
    0.35,
    "If no stored page has this cosine, `cold_start` is set.",
)


_ADDRESS = re.compile(r"https?://\S+|[\w.:-]+\.(?:com|org|net|io|dev)|\S+\.\S+/\S*")


def _render(reply: Json) -> str:
    lines = [
        f"{row['relevance_score']:.2f}  {row['title']}\n      {row['url']}"
        for row in reply["results"]
    ]
    notes = [f"note: {reply[name]}" for name in ("cold_start", "warning") if name in reply]
    return "\n".join([*(lines or ["Nothing similar was found."]), *notes])


FIND_SIMILAR = Tool(
    name="find_similar",
    category="kb",
    description="Find pages like a URL or a concept, among stored pages and on the web.",
    parameters={
        "url": text("A page to match."),
        "concept": text("Or a subject, in words.", maxLength=2000),
        "mode": choice(
            ["auto", "cache", "web-expansion", "crawl-rank"], "Where to look.", default="auto"
        ),
        "max_results": integer("Pages to list.", minimum=1, maximum=50, default=10),
        "include_cache": flag(),
        "include_cached": flag("The same as include_cache."),
        "include_web": flag(),
        "threshold": number("The least match_signals.fused_score.", minimum=0),
        "include_domains": texts(maxItems=100),
        "exclude_domains": texts(maxItems=100),
        "include_ranking_debug": flag(),
        "include_full_markdown": flag(),
        "citation_format": choice(["numbered", "json", "anthropic_tags"]),
    },
    positional=["concept"],
    from_terminal=lambda given, _: {
        "url" if name == "concept" and _ADDRESS.fullmatch(value) else name: value
        for name, value in given.items()
    },
    output_schema=record(
        results=array(
            record(
                url=text(),
                title=text(),
                markdown=text(),
                relevance_score=number(),
                source=text(),
                match_signals=record(
                    fused_score=number(), embedding_rank=integer(), fts5_rank=integer()
                ),
                ranking_debug=mapping(),
            )
        ),
        method=text(),
        cache_hits=integer(),
        search_hits=integer(),
        embedding_available=flag(),
        cache_seeded=flag(),
        cold_start=text("Little that is stored is alike; says what to crawl."),
        evidence=array(mapping()),
        citations=array(mapping()),
        citations_xml=text(),
        warning=text(),
        total_time_ms=integer(),
        response_time_ms=integer(),
    ),
    run=lazy("outrider_tool_find_similar.run:run"),
    cuts=lambda arguments: [
        shorten("results.markdown", floor=500),
        drop("citations", "citations_xml"),
        shorten("evidence"),
        shorten("results", floor=1),
        shorten("results.markdown"),
    ],
    lean=lazy("outrider_tool_find_similar.lean:lean"),
    unlisted=(
        *("include_cache", "include_cached", "include_web", "threshold", "include_domains"),
        *("exclude_domains", "include_ranking_debug", "include_full_markdown", "citation_format"),
    ),
    render=_render,
    deadline=120,
    priority=15,
)


@hookimpl
def tools() -> list[Tool]:
    return [FIND_SIMILAR]


@hookimpl
def settings() -> list[Setting[float]]:
    return [COLD_START_THRESHOLD]
