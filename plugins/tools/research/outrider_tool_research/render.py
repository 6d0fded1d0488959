"""How a reply of `research` shrinks to a budget, and reads in a terminal."""

import re

from outrider import Cut, Json, drop, shorten
from outrider_lib_core.evidence import fewer_quotes


def _first_lines(reply: Json, count: int) -> Json:
    """The report loses whole quotes, and the citations that only they used."""
    report = "\n".join(reply["report"].split("\n")[:count])
    used = {int(number) for number in re.findall(r"\[(\d{1,3})\]", report)}
    citations = [citation for citation in reply.get("citations", []) if citation["index"] in used]
    return reply | {"report": report, "citations": citations}


def cuts(arguments: Json) -> list[Cut]:
    return [
        shorten("sources.markdown_content", floor=1000),
        drop("citations.snippet"),
        fewer_quotes(floor=3),
        shorten("rejected_sources", floor=5),
        shorten("sources.markdown_content"),
        drop(
            "brief.highlights",
            "brief.citation_graph",
            "brief.sections.overview.key_findings",
            label="repeats",
        ),
        drop("rejected_sources", "citations_xml", label="details"),
        fewer_quotes(floor=0),
        drop("brief", "sources", "provenance", label="brief"),
        drop(
            "citations.link",
            "sub_queries",
            "depth",
            "sampling_supported",
            "response_time_ms",
            label="details",
        ),
        Cut("report", lambda reply: reply["report"].count("\n") + 1, _first_lines, 1),
        drop(
            "citations.title", "citations.citation_id", "evidence", "total_time_ms", label="details"
        ),
    ]


def render(reply: Json) -> str:
    sources = "\n".join(
        f"[{each['index']}] {each['title']}\n    {each['url']}" for each in reply["citations"]
    )
    fields = (
        "\n".join(f"{name}: {value}" for name, value in reply["data"].items())
        if isinstance(reply.get("data"), dict)
        else ""
    )
    return "\n\n".join(filter(None, [reply["report"], fields, sources, reply.get("warning")]))
