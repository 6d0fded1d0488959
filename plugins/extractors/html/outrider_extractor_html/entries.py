"""Terms with their definitions, written as Pandoc's definition lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .blocks import Block, Frame

_MAX_TERM_CHARS = 1000
_MAX_NESTING = 8
_NEARLY_ALL = 0.9


@dataclass(slots=True)
class Entry:
    """An entry of a `dl`, or a `details`, by the numbers of its blocks."""

    terms: list[range] = field(default_factory=list)
    definition: range | None = None

    @property
    def end(self) -> int:
        return self.terms[-1].stop if self.definition is None else self.definition.stop


def keep_terms(blocks: Sequence[Block], entries: Sequence[Entry], kept: list[bool]) -> None:
    """Keep the terms of each definition that is kept, which means nothing without them."""
    for entry in entries:
        if any(kept[index] for index in entry.definition or ()):
            for index in (index for term in entry.terms for index in term):
                kept[index] = kept[index] or bool(blocks[index].text)


def mark_entries(
    blocks: Sequence[Block], entries: Sequence[Entry], kept: Sequence[bool]
) -> list[Block]:
    """Return the kept blocks, with each term as one block and its definition in a frame."""
    merged: set[int] = set()
    for entry in sorted(entries, key=lambda entry: entry.terms[0].start):
        terms = [found for term in entry.terms if (found := [i for i in term if kept[i]])]
        naming = [blocks[index] for term in terms for index in term]
        definition = _before_heading([blocks[i] for i in entry.definition or () if kept[i]])
        if not _is_definition(naming, definition):
            continue
        for first, *rest in terms:
            _join(blocks[first], [blocks[index] for index in rest])
            merged.update(rest)
        frame, depth = Frame(": ", "  "), len(naming[0].frames)
        for block in definition:
            block.frames = (*block.frames[:depth], frame, *block.frames[depth:])
    return [block for index, block in enumerate(blocks) if kept[index] and index not in merged]


def _before_heading(blocks: list[Block]) -> list[Block]:
    """A heading opens a section of the page, and so ends the definition."""
    end = next((i for i, block in enumerate(blocks) if block.kind == "heading"), len(blocks))
    return blocks[:end]


def _is_definition(terms: Sequence[Block], definition: Sequence[Block]) -> bool:
    """Pages also lay out contents, forms and cards with these elements."""
    if not any(block.text for block in terms) or not any(block.text for block in definition):
        return False
    frames = terms[0].frames
    if len(frames) > _MAX_NESTING or definition[0].frames[: len(frames)] != frames:
        return False
    for block in terms:
        is_line = block.kind in ("text", "image") and len(block.text) <= _MAX_TERM_CHARS
        if not is_line or block.is_term or block.frames != frames:
            return False
    is_form = all(block.control_chars * 2 > len(block.text) for block in definition)
    return not is_form and not (_are_links(terms) and _are_links(definition))


def _are_links(blocks: Sequence[Block]) -> bool:
    letters = sum(len(block.text) - block.text.count(" ") for block in blocks)
    return sum(block.link_chars for block in blocks) >= _NEARLY_ALL * letters


def _join(term: Block, rest: Sequence[Block]) -> None:
    term.is_term = True
    lines = (line for block in (term, *rest) for line in block.markdown.split("\n"))
    term.markdown = " ".join(filter(None, lines))
    for block in rest:
        term.images += block.images
