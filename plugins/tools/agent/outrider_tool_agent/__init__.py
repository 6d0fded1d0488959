"""The `agent` tool."""

from outrider import Background, Tool, hookimpl, lazy
from outrider.schema import array, choice, flag, integer, mapping, record, text, texts

AGENT = Tool(
    name="agent",
    category="research",
    description="Search and follow links until `schema` is filled, or the prompt answered.",
    parameters={
        "prompt": text("What to find out.", minLength=1, maxLength=2000),
        "urls": texts("Pages to start from.", maxItems=100),
        "schema": mapping("A JSON Schema of the values to find."),
        "include_domains": texts("Read only these sites.", maxItems=100),
        "exclude_domains": texts("Never read these sites.", maxItems=100),
        "max_pages": integer("The most pages to read.", minimum=1, maximum=100, default=10),
        "max_time_ms": integer(
            "When to stop with what it has.", minimum=100, maximum=600_000, default=60_000
        ),
        "stream": flag("Report progress; on unless false."),
        "include_full_markdown": flag("Add each page's text to `sources`."),
        "citation_format": choice(
            ["numbered", "json", "anthropic_tags"], "`anthropic_tags` adds `citations_xml`."
        ),
    },
    unlisted=["max_time_ms", "stream", "include_full_markdown", "citation_format"],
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
    lean=lazy("outrider_tool_agent.render:lean"),
    cuts=lazy("outrider_tool_agent.render:cuts"),
    render=lazy("outrider_tool_agent.render:render"),
    deadline=630,
    priority=17,
    background=Background(lazy("outrider_tool_agent.run:check")),
)


@hookimpl
def tools() -> list[Tool]:
    return [AGENT]
