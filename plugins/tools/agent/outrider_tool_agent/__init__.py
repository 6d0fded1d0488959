"""The `agent` tool."""

import json

from outrider import Json, Tool, drop, hookimpl, lazy, shorten
from outrider.schema import array, choice, flag, integer, mapping, record, text, texts


def _render(reply: Json) -> str:
    result = reply["result"]
    shown = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, indent=2)
    sources = [f"[{each['index']}] {each['url']}" for each in reply.get("citations", [])]
    sources += [
        f"{pointer}: {origin['url']}"
        for pointer, origin in list(reply.get("provenance", {}).items())[:20]
    ]
    return "\n\n".join(filter(None, [shown, "\n".join(sources), reply.get("warning")]))


AGENT = Tool(
    name="agent",
    category="research",
    description="Search and follow links until `schema` is filled, or the prompt answered.",
    parameters={
        "prompt": text(minLength=1, maxLength=2000),
        "urls": texts("Pages to start from.", maxItems=100),
        "schema": mapping("A JSON Schema."),
        "max_pages": integer(minimum=1, maximum=100, default=10),
        "max_time_ms": integer(minimum=100, maximum=600_000, default=60_000),
        "stream": flag("Report progress; on unless false."),
        "include_full_markdown": flag(),
        "citation_format": choice(["numbered", "json", "anthropic_tags"]),
    },
    required=["prompt"],
    positional=["prompt"],
    output_schema=record(
        result={"description": "The filled schema, or cited text."},
        provenance=mapping("Each value's page, by its JSON Pointer."),
        citations=array(mapping()),
        citations_xml=text(),
        evidence=array(mapping()),
        sources=array(
            record(
                url=text(),
                title=text(),
                markdown_content=text(),
                fetched=flag(),
                fetch_error=text(),
            )
        ),
        pages_fetched=integer(),
        steps=array(record(action=text(), detail=text(), time_ms=integer())),
        warning=text(),
        sampling_supported=flag(),
        total_time_ms=integer(),
        response_time_ms=integer(),
    ),
    run=lazy("outrider_tool_agent.run:run"),
    cuts=lambda arguments: [
        shorten("sources.markdown_content"),
        drop("citations.snippet", "citations_xml", label="details"),
        shorten("evidence"),
        shorten("steps"),
        shorten("sources"),
        drop("provenance", "citations.link", label="provenance"),
        shorten("result", floor=1),
    ],
    render=_render,
    deadline=630,
    priority=17,
)


@hookimpl
def tools() -> list[Tool]:
    return [AGENT]
