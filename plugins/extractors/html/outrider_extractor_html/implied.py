"""Entries that a page lays out without the elements meant for them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from outrider_lib_html import inline

from .blocks import Block, Box
from .entries import Entry

_MAX_TERM_CHARS = 300
_MIN_BOLD_ENTRIES = 3


def in_cells(blocks: Sequence[Block], boxes: Sequence[Box]) -> Iterator[Entry]:
    """Find the rows of one-column tables that open with code, such as a function's signature."""
    headed = {box.parent for box in boxes if box.tag == "thead"}
    for cell in boxes if headed else ():
        row = boxes[cell.parent]
        if cell.tag != "td" or boxes[row.parent].parent not in headed:
            continue
        if (row.start, row.end) != (cell.start, cell.end):
            continue
        first = blocks[cell.start]
        if not first.code_chars or first.text.endswith(".") or len(first.text) > _MAX_TERM_CHARS:
            continue
        # Further signatures are styled as the first is.
        style, end = boxes[first.box].names, cell.start + 1
        while style and end < cell.end and boxes[blocks[end].box].names == style:
            end += 1
        terms = [range(index, index + 1) for index in range(cell.start, end)]
        yield Entry(terms, range(end, cell.end))


def under_bold_lines(
    blocks: Sequence[Block], boxes: Sequence[Box], targets: Collection[int]
) -> Iterator[Entry]:
    """Find runs of bold paragraphs that links can lead to, as old manuals and FAQs have."""
    terms = [i for i in sorted(targets) if i < len(blocks) and _opens_bold(blocks[i])]
    parents = {index: _container(blocks[index], boxes) for index in terms}
    # Once there is such a run, a term with long arguments in plain type belongs to it too.
    counts = Counter(parents[i] for i in terms if 2 * blocks[i].strong_chars >= len(blocks[i].text))
    terms = [index for index in terms if counts[parents[index]] >= _MIN_BOLD_ENTRIES]
    for index, following in pairwise([*terms, len(blocks)]):
        term = blocks[index]
        if not term.links:
            # Bold and italics that alternate within a word are unreadable as markdown.
            term.markdown = f"**{inline.escape(term.text)}**"
        end = min(following, boxes[parents[index]].end)
        yield Entry([range(index, index + 1)], range(index + 1, end))


def _opens_bold(block: Block) -> bool:
    return block.markdown.startswith("**") and len(block.text) <= _MAX_TERM_CHARS


def _container(block: Block, boxes: Sequence[Box]) -> int:
    """Old pages leave out a `<p>` here and there."""
    box = boxes[block.box]
    return box.parent if box.tag == "p" else block.box
