"""Cut markdown into passages: spans of the original that follow its structure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal

from outrider import Page

from .blocks import Block
from .markup import link_texts, plain, visible_length
from .outline import Section, placed_blocks
from .page_numbers import PAGE_MARK, is_paged
from .sentences import Span, sentences, trim

PassageKind = Literal["text", "code", "table", "menu"]

PASSAGE_CHARS = 600
WHOLE_FACTOR = 4
"""A listing, a table's row or a sentence stays whole up to this many times a passage's size."""

# A paragraph below this share of a passage's size says little alone.
_SHORT = 0.3
_MENU_LINK_SHARE = 0.6
_PATH_TITLES = 4
CACHED_PAGE_CHARS = 200_000
_CONTEXT_TITLE_CHARS = 70
_LINE = re.compile(r".+")
_REFERENCE_TITLE = re.compile(
    r"[\d. ]*(?:references|bibliography|(?:table of )?contents|external links|further reading)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    heading: str | None = None
    """The headings and terms that it stands under, joined by " > "."""
    kind: PassageKind = "text"
    table_header: str | None = None
    """The header row, for rows that are cut off from it."""


def _by_words(markdown: str, start: int, end: int, size: int) -> Iterator[Span]:
    while end - start > size:
        space = markdown.rfind(" ", start + size // 2, start + size)
        cut = space if space > 0 else start + size
        yield trim(markdown, start, cut)
        start = cut
    yield trim(markdown, start, end)


def _packed(markdown: str, units: list[Span], size: int) -> Iterator[Span]:
    """Join sentences or lines into parts of about equal length."""
    spans: list[Span] = []
    for start, end in units:
        is_too_long = visible_length(markdown, start, end) > WHOLE_FACTOR * size
        spans += _by_words(markdown, start, end, size) if is_too_long else [(start, end)]
    spans = [(start, end) for start, end in spans if start < end]
    lengths = [visible_length(markdown, start, end) + 1 for start, end in spans]
    aim = sum(lengths) / (sum(lengths) // size + 1)
    first, filled = 0, 0
    for number, length in enumerate(lengths):
        if filled and (filled + length > size or filled + length / 2 > aim):
            yield spans[first][0], spans[number - 1][1]
            first, filled = number, 0
        filled += length
    if spans:
        yield spans[first][0], spans[-1][1]


def _lines(markdown: str, block: Block) -> list[Span]:
    lines = _LINE.finditer(markdown, block.start, block.end)
    return [line.span() for line in lines if line[0].strip()]


def _stanzas(markdown: str, block: Block, size: int) -> list[Span]:
    """Split a listing at its blank lines, and at any line where that is not enough."""
    spans: list[Span] = []
    for start, end in _lines(markdown, block):
        is_fence = not markdown[start:end].strip("`~> ") and end == block.end
        continues = spans and start == spans[-1][1] + 1 and end - spans[-1][0] <= 2 * size
        if spans and (is_fence or continues):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    return spans


def _table_pieces(markdown: str, block: Block, size: int) -> list[Passage]:
    header, rule, *rows = _lines(markdown, block)
    titles = markdown[header[0] : header[1]].lstrip(" >:")
    has_titles = bool(titles.strip("| ")) and len(titles) < size
    first, *later = list(_packed(markdown, rows, size)) or [rule]
    return [
        Passage(block.start, first[1], kind="table"),
        *(Passage(a, b, None, "table", titles if has_titles else None) for a, b in later),
    ]


def _pieces(markdown: str, block: Block, size: int) -> list[Passage]:
    kind: PassageKind = block.kind if block.kind in ("code", "table") else "text"
    limit = WHOLE_FACTOR * size if kind == "code" else size
    if visible_length(markdown, block.start, block.end) <= limit:
        return [Passage(block.start, block.end, kind=kind)]
    if kind == "table":
        return _table_pieces(markdown, block, size)
    if kind == "code":
        spans = _packed(markdown, _stanzas(markdown, block, size), size)
    else:
        spans = _packed(markdown, sentences(markdown, block.start, block.end), size)
    return [Passage(start, end, kind=kind) for start, end in spans]


def _joined(first: Passage, second: Passage) -> Passage:
    kind = first.kind if second.kind == "text" or first.kind == "code" else second.kind
    return replace(first, end=second.end, kind=kind)


def _units(markdown: str, section_blocks: list[Block], size: int) -> list[Passage]:
    """Keep a term with its definition, and a listing or a list with what introduces it."""
    units: list[Passage] = []
    is_waiting = False
    for block in section_blocks:
        pieces = _pieces(markdown, block, size)
        if units and pieces:
            last = units[-1]
            introduces = last.kind == "text" and (
                block.kind == "code" or markdown[last.end - 1] in ":："
            )
            has_room = visible_length(markdown, last.start, last.end) <= size * 1.5
            if (is_waiting or introduces) and has_room:
                units[-1] = _joined(last, pieces.pop(0))
        units += pieces
        is_waiting = block.kind in ("term", "label", "heading")
    return units


def _merged(markdown: str, units: list[Passage], size: int) -> list[Passage]:
    merged: list[Passage] = []
    before = 0
    for unit in units:
        length = visible_length(markdown, unit.start, unit.end)
        fits = merged and before + length <= size and not unit.table_header
        if fits and min(before, length) < size * _SHORT:
            merged[-1] = _joined(merged[-1], unit)
            before += length
        else:
            merged.append(unit)
            before = length
    return merged


def _is_menu(text: str) -> bool:
    links = link_texts(text)
    if len(links) < 3:
        return False
    letters = sum(map(str.isalpha, plain(text)))
    return sum(map(str.isalpha, "".join(links))) > _MENU_LINK_SHARE * letters


def _labelled(markdown: str, passage: Passage, section: Section | None) -> Passage:
    path = section.path if section else ()
    kind = passage.kind
    is_reference = any(map(_REFERENCE_TITLE.fullmatch, path))
    if kind != "code" and (is_reference or _is_menu(markdown[passage.start : passage.end])):
        kind = "menu"
    heading = " > ".join(path[-_PATH_TITLES:]) or None
    return Passage(*trim(markdown, passage.start, passage.end), heading, kind, passage.table_header)


def _by_page(markdown: str, section_blocks: list[Block]) -> list[list[Block]]:
    if not is_paged(markdown):
        return [section_blocks]
    runs = groupby(section_blocks, lambda b: bool(PAGE_MARK.fullmatch(markdown, b.start, b.end)))
    return [list(run) for is_mark, run in runs if not is_mark]


def passages(markdown: str, size: int = PASSAGE_CHARS) -> list[Passage]:
    """Return spans of about `size` characters that hold all text but the sections' headings.

    No passage crosses into or out of a section, so none mixes two entries; nor from one page of a PDF
    to the next.
    """
    found: list[Passage] = []
    runs = groupby(placed_blocks(markdown), key=lambda pair: pair[1] and pair[1].start)
    for section_start, run in runs:
        placed = list(run)
        body = [b for b, _ in placed if b.kind != "heading" or b.start != section_start]
        for on_page in _by_page(markdown, body):
            merged = _merged(markdown, _units(markdown, on_page, size), size)
            found += [_labelled(markdown, passage, placed[0][1]) for passage in merged]
    if not found and markdown.strip():
        start, end = trim(markdown, 0, len(markdown))
        return [Passage(start, min(end, start + size))]
    return found


_recent_passages = lru_cache(maxsize=48)(passages)


def passage_at(markdown: str, start: int, end: int) -> Passage:
    """Return a span with the headings and the kind of the passage in which it starts."""
    cut = _recent_passages if len(markdown) < CACHED_PAGE_CHARS else passages
    found = next((each for each in cut(markdown) if each.start <= start < each.end), None)
    return replace(found, start=start, end=end) if found else Passage(start, end)


def with_context(page: Page, passage: Passage) -> str:
    """Return the text as a model should read it: a passage seldom names its own subject."""
    text = " ".join(plain(page.markdown[passage.start : passage.end]).split())
    title = page.title[:_CONTEXT_TITLE_CHARS]
    nearest = (passage.heading or "").split(" > ")[-2:]
    headings = [each for each in nearest if each not in title and not text.startswith(each[:40])]
    header = f"{plain(passage.table_header)} " if passage.table_header else ""
    return f"{' - '.join([title, *headings])}: {header}{text}"
