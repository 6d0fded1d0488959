"""Where the ids of a page's elements lie in its markdown."""

from collections.abc import Mapping, Sequence

from .blocks import Block

_MAX_ANCHORS = 2000
_MAX_NAME_CHARS = 200


def locate(
    anchors: Mapping[str, range], blocks: Sequence[Block], offsets: Mapping[Block, int]
) -> dict[str, int]:
    """Lead each name to the first of its blocks that was written, as `offsets` has them."""
    found: dict[str, Block] = {}
    for name, numbers in anchors.items():
        if len(name) > _MAX_NAME_CHARS:
            continue
        for index in range(numbers.start, min(numbers.stop, len(blocks))):
            if blocks[index] in offsets:
                found[name] = blocks[index]
                break
    # Where there are too many, those of headings and terms stay.
    names = sorted(
        found, key=lambda name: not (found[name].is_term or found[name].kind == "heading")
    )
    return {name: offsets[found[name]] for name in names[:_MAX_ANCHORS]}
