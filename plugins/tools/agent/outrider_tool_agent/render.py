"""How a reply of `agent` is made lean, shrinks to a budget, and reads in a terminal."""

import json

from outrider import Cut, Json, drop, shorten
from outrider_lib_answers import fewer_passages, lean_reply, source_list


def lean(reply: Json) -> Json:
    return lean_reply(reply, "result", "pages_fetched")


def cuts(arguments: Json) -> list[Cut]:
    return [
        shorten("sources.markdown_content"),
        drop("citations.snippet", "citations_xml", label="details"),
        shorten("evidence"),
        shorten("steps"),
        shorten("sources"),
        drop(
            "provenance",
            "citations.link",
            "citations.source_span",
            "citations.content_hash",
            label="provenance",
        ),
        fewer_passages("result"),
        shorten("result", floor=1),
    ]


def render(reply: Json) -> str:
    result = reply["result"]
    shown = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, indent=2)
    origins = list(reply.get("provenance", {}).items())[:20]
    values = "\n".join(f"{pointer}: {origin['url']}" for pointer, origin in origins)
    quotes = source_list(reply.get("citations", []))
    return "\n\n".join(filter(None, [shown, quotes, values, reply.get("warning")]))
