"""What a model needs of a reply of `find_similar`."""

from outrider import Json
from outrider_lib_core.evidence import lean_evidence

_OF_A_RESULT = ("url", "title", "relevance_score", "source")
_ASKED_FOR = ("markdown", "ranking_debug")
_KEPT = ("cold_start", "warning", "citations", "citations_xml")


def _result(row: Json) -> Json:
    asked_for = {name: row[name] for name in _ASKED_FOR if row.get(name)}
    return {name: row[name] for name in _OF_A_RESULT} | asked_for


def lean(reply: Json) -> Json:
    return {
        "results": [_result(row) for row in reply["results"]],
        "evidence": [lean_evidence(item) for item in reply["evidence"]],
    } | {name: reply[name] for name in _KEPT if name in reply}
