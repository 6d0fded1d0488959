"""Keep the headings that the content stands under, and no others as headings."""

import re
from collections.abc import Sequence

from outrider_lib_html import inline

from .blocks import Block, Box
from .regions import CHROME

_CALLOUTS = re.compile(r"(?:^| )(?:note|tip|warning|caution|important|admonition|callout)(?: |$)")


def keep_headings(blocks: Sequence[Block], regions: Sequence[str], kept: list[bool]) -> None:
    """Without its heading, a section's text would be taken for part of the section before."""
    for index in reversed(range(len(blocks) - 1)):
        block = blocks[index]
        if block.kind == "heading" and kept[index + 1] and not block.link_chars:
            kept[index] = kept[index] or regions[block.box] not in CHROME


def demote_callouts(blocks: Sequence[Block], boxes: Sequence[Box]) -> None:
    """A note's title opens no section: the text after the note goes on from the text before."""
    for index, block in enumerate(blocks):
        if block.kind == "heading" and block.markdown.startswith("###"):
            around = boxes[boxes[block.box].parent]
            if around.start == index and around.tag != "section" and _CALLOUTS.search(around.names):
                title = block.markdown.partition(" ")[2]
                block.kind, block.markdown = "text", inline.escape_line_starts(title)
