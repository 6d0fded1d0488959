"""Cut markdown into passages and sentences, each a span of the original."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

Span = tuple[int, int]

PASSAGE_CHARS = 700
_FENCE = re.compile(r"[ >]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(.*)")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+\)")
_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*\*|`+|!?\[|\]|</?su[bp]>|<br>")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|No|vs|Mt|al|ca|Co))(?<!\b(?:Mrs|e\.g|i\.e|Inc|Ltd|Fig))"
    r"[.!?][\"'”’)*]{0,3}(?:\[\d{1,3}\]){0,5}(?= +[^a-z ])|[。！？।؟][”」]?|\n"
)


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    heading: str | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    start: int
    level: int
    text: str


def plain(markdown: str) -> str:
    """Return the words that a reader sees, without link targets and most markup."""
    if "](" in markdown:
        markdown = _TARGET.sub("]", markdown)
    return _MARKUP.sub(lambda found: found[1] or " " * (found[0] == "<br>"), markdown)


def _paragraphs(markdown: str) -> Iterator[tuple[int, int, re.Match[str] | None]]:
    """Yield the runs between blank lines, a fenced block as one, and each heading by itself."""
    start: int | None = None
    position = end = 0
    fence = ""
    for line in markdown.split("\n"):
        marker = _FENCE.match(line) if "```" in line or "~~~" in line else None
        heading = _HEADING.match(line) if not fence and line[:1] == "#" else None
        if marker and not fence and "`" not in marker[2]:
            fence = marker[1]
        elif marker and marker[1].startswith(fence) and not marker[2].strip():
            fence = ""
        if start is not None and not fence and (heading or not line.strip()):
            yield start, end, None
            start = None
        if line.strip():
            end = position + len(line.rstrip())
            if heading:
                yield position, end, heading
            elif start is None:
                start = position
        position += len(line) + 1
    if start is not None:
        yield start, end, None


def headings(markdown: str) -> list[Heading]:
    return [
        Heading(start, len(found[1]), plain(found[2]).strip())
        for start, _, found in _paragraphs(markdown)
        if found
    ]


def sentences(markdown: str, start: int, end: int) -> list[Span]:
    """Split a span at the ends of sentences and lines."""
    cuts = [found.end() for found in _SENTENCE_END.finditer(markdown, start, end)]
    spans = (_trim(markdown, a, b) for a, b in zip([start, *cuts], [*cuts, end], strict=True))
    return [(a, b) for a, b in spans if a < b]


def paragraph_end(text: str, limit: int) -> int:
    """Return the last good place to cut at or before `limit`."""
    for separator in ("\n\n", "\n", ". ", " ") if limit < len(text) else ():
        found = text.rfind(separator, limit * 2 // 3, limit)
        if found > 0:
            return found + len(separator)
    return limit


def _trim(markdown: str, start: int, end: int) -> Span:
    text = markdown[start:end]
    return start + len(text) - len(text.lstrip()), start + len(text.rstrip())


def _pieces(markdown: str, start: int, end: int, size: int) -> Iterator[Span]:
    """Split a long paragraph into parts of about equal length, at sentences where it has any."""
    aim = (end - start) / -(-(end - start) // size)
    first = last = start
    for a, b in sentences(markdown, start, end):
        if last > first and (b - first > size or (a + b) / 2 - first > aim):
            yield first, last
            first = a
        while b - first > size:
            space = markdown.rfind(" ", first + size // 2, first + size)
            cut = space if space > 0 else first + size
            yield _trim(markdown, first, cut)
            first = _trim(markdown, cut, min(cut + size, b))[0]
        last = b
    yield first, last


def passages(markdown: str, size: int = PASSAGE_CHARS) -> list[Passage]:
    """Return spans of at most `size` characters that hold all text but the headings."""
    found: list[Passage] = []
    heading: str | None = None
    can_join = False
    for start, end, is_heading in _paragraphs(markdown):
        if is_heading:
            heading, can_join = plain(is_heading[2]).strip()[:200], False
            continue
        spans = [(start, end)] if end - start <= size else _pieces(markdown, start, end, size)
        for a, b in spans:
            if a >= b:
                continue
            last = found[-1] if can_join else None
            # A short paragraph, such as the line that introduces a listing, says little alone.
            if last and b - last.start <= size and min(last.end - last.start, b - a) < size * 0.3:
                found[-1] = Passage(last.start, b, heading)
            else:
                found.append(Passage(a, b, heading))
            can_join = True
    if not found and markdown.strip():
        start, end = _trim(markdown, 0, len(markdown))
        return [Passage(start, min(end, start + size))]
    return found
