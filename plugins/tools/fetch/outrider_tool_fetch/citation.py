"""Reopen the span that a citation names, with what stands around it."""

from outrider import Json, Page, invalid
from outrider_lib_core.evidence import CitationId, page_number, paragraph_end, passages

from .sections import Span, heading_at

_CONTEXT_CHARS = 800
_OLD_ID_RANGE = 0x10000


def _old_span(markdown: str, remainder: int) -> Span | None:
    """A 12-digit id holds no end, and 16 bits of the start: a paragraph's, or a sentence's."""
    starts = range(remainder, len(markdown), _OLD_ID_RANGE)

    def looks_cut(start: int) -> tuple[bool, ...]:
        before = markdown[max(start - 2, 0) : start] or "\n\n"
        return before != "\n\n", before[-1] != "\n", before != ". ", not before[-1].isspace()

    if not starts:
        return None
    start = min(starts, key=looks_cut)
    ends = (passage.end for passage in passages(markdown) if passage.end > start)
    return start, next(ends, len(markdown))


def lead_in(text: str, limit: int) -> str:
    """Return at most the last `limit` characters, from the start of a paragraph, line or word."""
    start = len(text) - limit
    if start <= 0:
        return text
    for separator in ("\n\n", "\n", ". ", " "):
        found = text.find(separator, start, start + limit // 2)
        if found >= 0:
            return text[found + len(separator) :]
    return text[start:]


def lead_out(text: str, limit: int) -> str:
    return text[: paragraph_end(text, limit)].rstrip()


def reopen(page: Page, cited: CitationId) -> Json:
    markdown = page.markdown
    span = _old_span(markdown, cited.start) if cited.end is None else (cited.start, cited.end)
    if span is None or not span[0] < span[1] <= len(markdown):
        raise invalid("That citation_id names no span of its page.", "Copy the whole id.")
    start, end = span
    number = page_number(markdown, start)
    return ({"page": number} if number else {}) | {
        "section_heading": heading_at(markdown, start),
        "before": lead_in(markdown[:start], _CONTEXT_CHARS),
        "markdown": markdown[start:end],
        "after": lead_out(markdown[end:], _CONTEXT_CHARS),
        "source_span": {"start": start, "end": end},
        "total_chars": len(markdown),
    }
