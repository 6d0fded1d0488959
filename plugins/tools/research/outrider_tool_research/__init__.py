"""The `research` tool."""

from outrider import Background, Tool, hookimpl, lazy
from outrider.schema import array, choice, flag, integer, mapping, number, record, text, texts

_BRIEF = record(
    query_type=text(),
    topics=texts(),
    key_findings=texts(),
    key_finding_sources=array(
        integer(), "For each finding, its source's place in `sources`, from 0."
    ),
    highlights=array(mapping()),
    citation_graph=array(mapping()),
    per_source_char_cap=integer(),
    total_sources_char_cap=integer(),
    sections=record(
        overview=record(key_findings=texts(), cross_references=array(mapping())),
        comparison=mapping(),
        disagreements=array(mapping()),
        gaps=texts(),
    ),
)

RESEARCH = Tool(
    name="research",
    category="research",
    description=(
        "Answer a comparison or a question of several parts, in several searches. "
        "Returns a report of cited passages, and its gaps."
    ),
    parameters={
        "question": text("The whole question, as a sentence.", minLength=1, maxLength=2000),
        "depth": choice(
            ["quick", "standard", "comprehensive"],
            "Reads up to 8, 20 or 25 pages.",
            default="standard",
        ),
        "max_sources": integer("The most pages to read.", minimum=1, maximum=50),
        "include_domains": texts("Read only these sites.", maxItems=100),
        "exclude_domains": texts("Never read these sites.", maxItems=100),
        "schema": mapping("A JSON Schema of fields to report on, and to fill."),
        "stream": flag("Report progress; on unless false."),
        "force_refresh": flag("Search and read again, whatever is stored."),
        "include_full_markdown": flag("Add each page's text to `sources`."),
        "citation_format": choice(
            ["numbered", "json", "anthropic_tags"], "`anthropic_tags` adds `citations_xml`."
        ),
    },
    unlisted=["max_sources", "stream", "force_refresh", "include_full_markdown", "citation_format"],
    required=["question"],
    positional=["question"],
    output_schema=record(
        report=text("Markdown. [N] is the `index` of a citation."),
        citations=array(mapping()),
        citations_xml=text(),
        data={},
        provenance=mapping(),
        brief=_BRIEF,
        evidence=array(mapping()),
        sources=array(
            record(
                url=text(),
                title=text(),
                markdown_content=text(),
                relevance_score=number(),
                fetched=flag(),
                fetch_error=text(),
            ),
            "The cited ones first, in order.",
        ),
        rejected_sources=array(record(url=text(), reason=text(), stage=text())),
        sub_queries=texts(),
        depth=text(),
        sampling_supported=flag(),
        warning=text(),
        total_time_ms=integer(),
        response_time_ms=integer(),
    ),
    run=lazy("outrider_tool_research.run:run"),
    lean=lazy("outrider_tool_research.render:lean"),
    cuts=lazy("outrider_tool_research.render:cuts"),
    render=lazy("outrider_tool_research.render:render"),
    deadline=300,
    priority=16,
    background=Background(lazy("outrider_tool_research.run:check")),
)


@hookimpl
def tools() -> list[Tool]:
    return [RESEARCH]
