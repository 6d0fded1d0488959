"""Where text can be cut."""

import re

from .markup import link_spans

Span = tuple[int, int]

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|No|vs|Mt|al|ca|Co))(?<!\b(?:Mrs|e\.g|i\.e|Inc|Ltd|Fig))"
    r"[.!?][\"'”’)*]{0,3}(?:\[\d{1,3}\]){0,5}(?= +[^a-z ])|[。！？।؟][”」]?|\n"
)


def trim(markdown: str, start: int, end: int) -> Span:
    text = markdown[start:end]
    return start + len(text) - len(text.lstrip()), start + len(text.rstrip())


def sentences(markdown: str, start: int, end: int) -> list[Span]:
    """Split a span at the ends of sentences and lines, never inside a link."""
    cuts = []
    links = link_spans(markdown, start, end)[::-1]
    for found in _SENTENCE_END.finditer(markdown, start, end):
        while links and links[-1][1] <= found.end():
            links.pop()
        if not links or found.end() <= links[-1][0]:
            cuts.append(found.end())
    spans = (trim(markdown, a, b) for a, b in zip([start, *cuts], [*cuts, end], strict=True))
    return [(a, b) for a, b in spans if a < b]


def paragraph_end(text: str, limit: int) -> int:
    """Return the last good place to cut at or before `limit`."""
    for separator in ("\n\n", "\n", ". ", " ") if limit < len(text) else ():
        found = text.rfind(separator, limit * 2 // 3, limit)
        if found > 0:
            return found + len(separator)
    return limit
