"""What `search` takes and gives."""

from outrider import Tool, lazy
from outrider.schema import array, choice, flag, integer, mapping, number, record, text, texts

SEARCH = Tool(
    name="search",
    category="web",
    description="Search the web and read the top pages. Returns ranked results and exact quotes.",
    parameters={
        "query": array(text(minLength=1, maxLength=2000), minItems=1, maxItems=10),
        "max_results": integer(minimum=1, maximum=20, default=5),
        "max_fetches": integer("Pages to read.", minimum=0, maximum=20),
        "search_engines": texts(),
        "search_depth": choice(["ultra-fast", "fast", "balanced", "deep"], default="balanced"),
        "force_refresh": flag(),
    },
    required=["query"],
    positional=["query"],
    output_schema=record(
        query=text(),
        results=array(record(title=text(), url=text(), snippet=text(), relevance_score=number())),
        evidence=array(mapping()),
        citations=array(mapping()),
        engine_telemetry=array(mapping()),
    ),
    run=lazy("outrider_tool_search.run:run"),
    cuts=lazy("outrider_tool_search.showing:cuts"),
    render=lazy("outrider_tool_search.showing:render"),
    budget=3000,
    priority=10,
)
