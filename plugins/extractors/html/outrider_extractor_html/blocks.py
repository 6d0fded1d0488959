"""A page as a flat list of blocks, each of which remembers the elements around it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["text", "heading", "code", "table", "image"]


@dataclass(slots=True)
class Box:
    """A block-level element. It holds the blocks `start` to `end`."""

    tag: str
    names: str
    """Its class, id, role and the like."""
    parent: int
    start: int
    end: int = 0
    id: str | None = None


@dataclass(slots=True, eq=False)
class Frame:
    """A list item, quotation or definition: what stands before its first line, and the others."""

    marker: str
    indent: str

    @property
    def is_item(self) -> bool:
        return self.marker not in ("> ", ": ")


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind = "text"
    markdown: str = ""
    text: str = ""
    box: int = 0
    frames: tuple[Frame, ...] = ()
    links: int = 0
    link_chars: int = 0
    anchor_chars: int = 0
    """Characters in links to the same page."""
    strong_chars: int = 0
    code_chars: int = 0
    control_chars: int = 0
    images: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """Classes of the inline elements in it."""
    is_term: bool = False
    """Another term, or its definition, follows on the next line."""


def render(blocks: Iterable[Block]) -> tuple[str, dict[Block, int]]:
    """Return the markdown, and the offset of each block's first line in it."""
    out: list[str] = []
    offsets: dict[Block, int] = {}
    size = 0
    opened: set[Frame] = set()
    before: tuple[Frame, ...] = ()
    after_term = False
    for block in blocks:
        frames = block.frames
        gap = ""
        if after_term:
            gap = "\n"
        elif out and not before:
            gap = "\n\n"
        elif out:
            shared = "".join(a.indent for a, b in zip(before, frames, strict=False) if a is b)
            starts_item = any(f not in opened and f.is_item for f in frames)
            in_list = any(f.is_item for f in before)
            gap = "\n" if starts_item and in_list else f"\n{shared.rstrip()}\n"
        text = block.markdown
        if frames:
            indent = "".join(frame.indent for frame in frames)
            first, *rest = text.split("\n")
            margin = "".join(f.indent if f in opened else f.marker for f in frames)
            if len(margin) > len(indent) and block.kind in ("code", "table", "heading"):
                # These must start their line, so an item's letter or tick stands above them.
                margin = f"{margin.rstrip()}\n{indent}"
            first = margin + first
            text = "\n".join(
                [first, *(indent + line if line else indent.rstrip() for line in rest)]
            )
            opened.update(frames)
        out += (gap, text)
        offsets[block] = size + len(gap)
        size += len(gap) + len(text)
        before, after_term = frames, block.is_term
    return "".join(out), offsets
