"""What a model needs of a reply of `search`."""

from outrider import Json
from outrider_lib_core.evidence import lean_citations, lean_evidence

_KEPT = ("answer", "synthesis_status", "warning", "fallback_signal", "engine_warnings")
_ASKED_FOR = ("citations_xml", "images", "engine_outcomes")
_OF_A_RESULT = (
    *("title", "url", "published_date", "fetch_failed", "stale"),
    *("markdown_content", "content_truncated", "favicon", "image_url", "width", "height"),
)


def _result(row: Json, quoted: set[str]) -> Json:
    names = _OF_A_RESULT if row["url"] in quoted else (*_OF_A_RESULT, "snippet")
    short = {name: row[name] for name in names if row.get(name) or name in ("title", "url")}
    if row.get("quotes"):
        short["quotes"] = [lean_evidence(item) for item in row["quotes"]]
    return short


def lean_results(rows: list[Json], quoted: set[str]) -> list[Json]:
    return [_result(row, quoted) for row in rows]


def lean(reply: Json) -> Json:
    citations = reply.get("citations", []) if "answer" in reply else []
    # Only the answer's own citations name a span.
    citations = [each for each in citations if "source_span" in each]
    quoted = {each["url"] for each in (*reply["evidence"], *citations)}
    short: Json = {name: reply[name] for name in _KEPT if reply.get(name)}
    if citations:
        short["citations"] = lean_citations(citations)
    short["evidence"] = [lean_evidence(item) for item in reply["evidence"]]
    short["results"] = lean_results(reply["results"], quoted)
    return short | {name: reply[name] for name in _ASKED_FOR if name in reply}
