"""How a reply of `search` shrinks to a budget, and reads in a terminal."""

from textwrap import indent

from outrider import Cut, Json, drop, shorten
from outrider_lib_core.evidence import CLIP_BEST_QUOTE, fewer_quotes


def cuts(arguments: Json) -> list[Cut]:
    diagnostics = (
        "query_understanding",
        "engine_outcomes",
        "engine_telemetry",
        "engine_pool",
        "queries_executed",
        "search_time_ms",
        "fetch_time_ms",
        "response_time_ms",
    )
    return [
        shorten("results.markdown_content", floor=1000),
        drop("results.evidence_score", "results.freshness_signal", label="scores"),
        drop(*diagnostics, label="diagnostics"),
        shorten("images"),
        drop("results.markdown_content"),
        drop("engine_warnings.hint", "citations.snippet", "highlights", label="diagnostics"),
        shorten("results.snippet", floor=80),
        fewer_quotes(floor=2),
        shorten("results", floor=3),
        drop("results.snippet", "citations.link", "engines_used", label="snippets"),
        drop("citations_xml"),
        shorten("results", floor=1),
        fewer_quotes(floor=1),
        drop("engine_warnings.message", "query", "total_time_ms", label="diagnostics"),
        Cut(
            "answer",
            lambda r: r.get("answer", "").count("\n") + 1,
            lambda r, n: r | {"answer": "\n".join(r["answer"].split("\n")[:n])},
            1,
        ),
        shorten("citations"),
        shorten("results"),
        CLIP_BEST_QUOTE,
    ]


def render(reply: Json) -> str:
    parts = [reply["answer"]] if reply.get("answer") else []
    numbers = {citation["url"]: citation["index"] for citation in reply["citations"]}
    for result in sorted(reply["results"], key=lambda row: numbers.get(row["url"], 99)):
        url = result["url"]
        quotes = [item["excerpt"] for item in reply["evidence"] if item["url"] == url]
        text = "\n\n".join(indent(quote, "  > ", lambda _: True) for quote in quotes)
        lines = [
            f"[{numbers[url]}] {result['title']}" if url in numbers else f" -  {result['title']}",
            f"    {url}",
            result.get("image_url") and f"    image: {result['image_url']}",
            result.get("fetch_failed") and f"    not read: {result['fetch_failed']}",
            result.get("markdown_content") or text or indent(result["snippet"], "    "),
        ]
        parts.append("\n".join(filter(None, lines)))
    notes = [f"{w['engine']}: {w['message']}" for w in reply.get("engine_warnings", [])]
    notes += filter(None, [reply.get("fallback_signal"), reply.get("warning")])
    parts = parts or ["No results."]
    return "\n\n".join([*parts, "\n".join(f"note: {note}" for note in notes)]).rstrip()
