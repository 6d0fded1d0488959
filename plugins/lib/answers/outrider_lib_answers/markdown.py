"""A passage as it is shown in an answer: page text never becomes a citation, a link or HTML."""

import re
from collections.abc import Iterator
from textwrap import dedent, shorten

from outrider_lib_core.evidence import Ranked, page_number, plain, without_targets

_FENCE = re.compile(r"([ >]*(?:(?:[-*+:]|\d+[.)]) +)*)(`{3,}|~{3,})(.*)")
# An escape or a code span stays as it is. Any other bracket or tag is escaped.
_ACTIVE = re.compile(
    r"(\\.|(?<!`)(`+)(?!`).{1,2000}?(?<!`)\2(?!`))|\[|<(?!br>|/?su[bp]>)(?=[A-Za-z/!])"
)
_TITLES, _TITLE_CHARS = 2, 70


def escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", text)


def lines_of(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it belongs to a fenced block. An open block is closed."""
    fence = indent = ""
    for line in text.split("\n"):
        marker = _FENCE.match(line)
        if fence:
            if marker and marker[2].startswith(fence) and not marker[3].strip():
                fence = ""
            yield line, True
        elif marker and "`" not in marker[3]:
            fence, indent = marker[2], re.sub(r"[^>]", " ", marker[1])
            yield line, True
        else:
            yield line, False
    if fence:
        yield indent + fence, True


def body(item: Ranked) -> str:
    markdown, start = item.page.markdown, item.passage.start
    # A span starts at its first word, so its first line lacks the indent that the others have.
    before = markdown[markdown.rfind("\n", 0, start) + 1 : start]
    indent = before[: len(before) - len(before.lstrip(" :"))].replace(":", " ")
    text = dedent(indent + item.excerpt)
    if item.passage.table_header:
        text = f"{item.passage.table_header}\n{text}"
    lines = lines_of(without_targets(text))
    return "\n".join(line if is_code else escaped(line) for line, is_code in lines).strip()


def label(item: Ranked) -> str:
    """Return the end of the heading path, less a term that the passage opens with."""
    path = item.passage.heading.split(" > ") if item.passage.heading else []
    if not path or path[0] not in item.page.title:
        path.insert(0, item.page.title)
    titles = list(dict.fromkeys(filter(None, path)))
    if titles and plain(item.excerpt).startswith(f"{titles[-1]}\n"):
        titles.pop()
    titles = titles[-_TITLES:]
    place = " > ".join(shorten(title, _TITLE_CHARS, placeholder="…") for title in titles)
    number = page_number(item.page.markdown, item.passage.start)
    return escaped(f"{place} (page {number})".lstrip() if number else place)
