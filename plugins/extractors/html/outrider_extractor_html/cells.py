"""A table cell's blocks, written on the one line that markdown allows."""

from collections.abc import Iterable

from .blocks import Block
from .code import code_span


def cell_markdown(blocks: Iterable[Block]) -> str:
    return "<br>".join(line for block in blocks for line in _lines(block))


def _lines(block: Block) -> list[str]:
    if block.kind == "code":
        return [code_span(line) for line in block.text.split("\n") if line.strip()]
    lines = block.markdown.lstrip("# " if block.kind == "heading" else "").split("\n")
    if block.kind == "table":
        return [line.strip("| ").replace(" | ", ", ") for line in lines if line.strip("|- ")]
    lines[0] = "".join(frame.marker for frame in block.frames[-1:]) + lines[0]
    return [line for line in lines if line]
