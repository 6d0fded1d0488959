"""Read markdown as a flat list of blocks."""

import re
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["heading", "term", "label", "code", "table", "text"]

_FENCE = re.compile(r"(?:[ >]|(?:[-*+:]|\d{1,9}[.)]) ){0,80}+(`{3,}|~{3,})(.*)")
_HEADING = re.compile(r"(#{1,6}) +\S")
_DEFINITION = re.compile(r"[ >]*: ")
_MARGIN = re.compile(r"[ >]*")
_TABLE = re.compile(r"[ >]*(?:: )?\|.*\n[ >]*\|[-:| ]+(?:\n|$)")
# A heading within a list or a definition, or a short paragraph that is bold throughout.
_LABEL = re.compile(r"[ >]+#{1,6} +\S.*|[ >]*(?:\*\*[^\n]{2,200}\*\*;?(?:\n|$)){1,6}")
_BOLD = re.compile(r"\*\*.+?\*\*")


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    kind: BlockKind
    depth: int
    """A heading's level. Of a term, its colon's column. Otherwise the column where it begins."""


def _is_label(text: str) -> bool:
    if not _LABEL.fullmatch(text):
        return False
    if "#" not in text and text.rstrip("*").endswith((".", "!")):
        return False
    # "**One** and **two**" is a sentence; "**PRAGMA** *schema.***cache_size**" is not.
    return "#" in text or " " not in _BOLD.sub("", text).strip()


def _margin(line: str) -> int:
    found = _DEFINITION.match(line) or _MARGIN.match(line)
    return found.end() if found else 0


def _paragraph(markdown: str, start: int, end: int) -> Block:
    text = markdown[start:end]
    kind: BlockKind = "text"
    if _TABLE.match(text):
        kind = "table"
    elif _is_label(text):
        kind = "label"
    return Block(start, end, kind, _margin(text))


class _Reader:
    def __init__(self, markdown: str) -> None:
        self.blocks: list[Block] = []
        self._markdown = markdown
        self._start: int | None = None
        self._end = 0
        self._fence = ""

    def close(self) -> None:
        start, self._start = self._start, None
        if start is None:
            return
        if self._fence:
            depth = _margin(self._markdown[start : self._end])
            self.blocks.append(Block(start, self._end, "code", depth))
            self._fence = ""
        else:
            self.blocks.append(_paragraph(self._markdown, start, self._end))

    def read(self, line: str, position: int) -> None:
        if not line.replace(">", "").strip() and (not self._fence or not line.strip()):
            if not self._fence:
                self.close()
            return
        end = position + len(line.rstrip())
        marker = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if self._fence:
            self._end = end
            if marker and marker[1].startswith(self._fence) and not marker[2].strip():
                self.close()
            return
        if heading := _HEADING.match(line):
            self.close()
            self.blocks.append(Block(position, end, "heading", len(heading[1])))
            return
        if self._start is not None and (colon := _DEFINITION.match(line)):
            self.blocks.append(Block(self._start, self._end, "term", colon.end() - 2))
            self._start = None
        if marker and "`" not in marker[2]:
            self.close()
            self._fence = marker[1]
        if self._start is None:
            self._start = position
        self._end = end


def blocks(markdown: str) -> list[Block]:
    reader, position = _Reader(markdown), 0
    for line in markdown.split("\n"):
        reader.read(line, position)
        position += len(line) + 1
    reader.close()
    return reader.blocks
