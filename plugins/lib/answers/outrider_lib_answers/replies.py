"""A reply that holds a cited text: its lean form, its cut, and its list of sources."""

import re
from collections.abc import Sequence

from outrider import Cut, Json
from outrider_lib_core.evidence import lean_citations

from .markdown import lines_of

_MARK = re.compile(r"(?<!\\)\[(\d{1,3})\]")
_CODE_SPAN = re.compile(r"`[^`]*`")
_OPENING = re.compile(r"\[\d{1,3}\](?: |$)")


def _marks(text: str) -> set[int]:
    prose = (_CODE_SPAN.sub("", line) for line, is_code in lines_of(text) if not is_code)
    return {int(number) for line in prose for number in _MARK.findall(line)}


def _blocks(text: object) -> list[str]:
    """Split a text before each quote and section. A section's title stays with its first quote."""
    if not isinstance(text, str):
        return []
    blocks: list[list[str]] = []
    after_title = False
    for line, is_code in lines_of(text):
        is_title = not is_code and line.startswith("## ")
        opens_quote = not is_code and bool(_OPENING.match(line))
        if not blocks or is_title or (opens_quote and not after_title):
            blocks.append([])
        blocks[-1].append(line)
        if line:
            after_title = is_title
    return ["\n".join(block) for block in blocks]


def fewer_passages(name: str) -> Cut:
    """Give up the last quotes of the text in the field `name`, each whole, and their citations."""

    def keep(reply: Json, count: int) -> Json:
        text = "\n".join(_blocks(reply[name])[:count]).rstrip()
        lost = _marks(reply[name]) - _marks(text)
        shorter = reply | {name: text}
        if "citations" in reply:
            shorter["citations"] = [
                each for each in reply["citations"] if each["index"] not in lost
            ]
        return shorter

    return Cut(name, lambda reply: len(_blocks(reply.get(name))), keep, 1)


def lean_reply(reply: Json, *names: str) -> Json:
    """Keep the fields `names`, where they come from, and what the caller asked for besides."""
    lean = {name: reply[name] for name in names if name in reply}
    if reply.get("citations"):
        lean["citations"] = lean_citations(reply["citations"])
    if "provenance" in reply:
        origins = reply["provenance"].items()
        lean["provenance"] = {pointer: {"url": origin["url"]} for pointer, origin in origins}
    if pages := [source for source in reply["sources"] if source["markdown_content"]]:
        lean["sources"] = pages
    return lean | {name: reply[name] for name in ("citations_xml", "warning") if name in reply}


def source_list(citations: Sequence[Json]) -> str:
    """Return each cited page once, after the numbers of its quotes."""
    marks: dict[str, str] = {}
    for each in citations:
        url = f"{each['url']}#page={each['page']}" if "page" in each else each["url"]
        marks[url] = f"{marks.get(url, '')}[{each['index']}]"
    return "\n".join(f"{numbers} {url}" for url, numbers in marks.items())
