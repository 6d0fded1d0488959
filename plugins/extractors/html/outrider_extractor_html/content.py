"""Choose the blocks that make up a page's main content."""

from collections.abc import Sequence

from .blocks import Block, Box


def choose(
    blocks: Sequence[Block], boxes: Sequence[Box], regions: Sequence[str], title: str
) -> list[bool]:
    main = next((box for box in boxes if box.tag == "main"), boxes[0])
    kept = [
        main.start <= index < main.end and regions[block.box] == "other"
        for index, block in enumerate(blocks)
    ]
    return kept if any(kept) else [True] * len(blocks)
