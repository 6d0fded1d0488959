"""Write the rows of a page as paragraphs and tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from .layout import Line, Row, columns, rows

_PARAGRAPH_PITCH = 1.3
_MAX_PITCH_IN_HEIGHTS = 2.2
_MARKUP = re.compile(r"[\\|`*]|<(?=[A-Za-z/!])|\](?=[(:])|^[#>~]")
_LIST_ITEM = re.compile(r"[•·●▪–-] |\(?\d{1,2}[.)] ")
_AMOUNT = re.compile(r"\W*\d[\d\W]*\w{0,3}")
_LEADER = re.compile(r"[ .]\.$")
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _without_leaders(table: Sequence[Row]) -> Sequence[Row]:
    """In a table of contents, the last dot before page 13 would make it ".13"."""
    if 3 * sum(bool(_LEADER.search(row[0].text)) for row in table) < len(table):
        return table
    return [[replace(cell, text=cell.text.strip(". ")) for cell in row] for row in table]


def _spans(table: Sequence[Row]) -> list[tuple[float, float]]:
    """Return the stretches of the page's width that the cells cover."""
    spans: list[tuple[float, float]] = []
    for cell in sorted((cell for row in table for cell in row), key=lambda cell: cell.left):
        if spans and cell.left < spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], cell.right)
        else:
            spans.append((cell.left, cell.right))
    return spans


def _table(table: Sequence[Row]) -> str:
    """Rows whose cells do not line up are written as lines, which claims nothing about columns."""
    table = _without_leaders(table)
    spans = _spans(table)
    grid = [
        [[_escape(cell.text) for cell in row if left <= cell.left < right] for left, right in spans]
        for row in table
    ]
    if len(table) == 1 or any(len(texts) > 1 for row in grid for texts in row):
        return "\n".join("  ".join(_escape(cell.text) for cell in row) for row in table)
    cells = [["".join(texts) for texts in row] for row in grid]
    has_header = len(spans) > 2 or not _AMOUNT.fullmatch(cells[0][-1])
    header = (
        cells.pop(0) if has_header and not table[0][0].text.endswith(":") else [""] * len(spans)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(spans), *cells))


def _join(before: str, after: str, words: set[str]) -> str:
    if broken := re.search(r"(\w+)-$", before[-40:]):
        # Only the page itself can show that a hyphen is not part of the word.
        whole = broken[1] + re.split(r"\W", after)[0]
        return (before[:-1] if whole.lower() in words else before) + after
    return before + after if _UNSPACED.match(before[-1]) else f"{before} {after}"


def _paragraphs(lines: Sequence[Line], edge: float, words: set[str]) -> str:
    pitches = [below.middle - above.middle for above, below in pairwise(lines)]
    text = _escape(lines[0].text)
    usual = median(pitches) if pitches else 0
    for (above, line), pitch in zip(pairwise(lines), pitches, strict=True):
        first_word = line.width * len(line.text.split()[0]) / len(line.text)
        if _UNSPACED.match(line.text):
            first_word = line.height
        had_room = above.right + first_word + line.height < edge
        is_apart = pitch > min(_PARAGRAPH_PITCH * usual, _MAX_PITCH_IN_HEIGHTS * line.height)
        is_indented = line.left - above.left > line.height / 2
        if is_apart or (had_room and is_indented):
            text += f"\n\n{_escape(line.text)}"
        elif had_room or not above.is_prose or _LIST_ITEM.match(line.text):
            text += f"\n{_escape(line.text)}"
        else:
            text = _join(text, _escape(line.text), words)
    return text


def _in_table(found: Sequence[Row]) -> list[bool]:
    """A lone cell between two rows belongs to their table if it keeps to one of its columns."""
    flags = [len(row) > 1 for row in found]
    for index in range(1, len(found) - 1):
        above, row, below = found[index - 1 : index + 2]
        if len(above) == len(below) > len(row) == 1:
            flags[index] = len(_spans([above, row, below])) == len(above)
    return flags


def to_markdown(lines: Sequence[Line]) -> str:
    words = {word for line in lines for word in re.findall(r"\w+", line.text.lower())}
    blocks = []
    for column in columns(lines):
        found, edge = rows(column), max(line.right for line in column)
        for is_table, group in groupby(zip(_in_table(found), found, strict=True), lambda x: x[0]):
            run = [row for _, row in group]
            blocks.append(
                _table(run) if is_table else _paragraphs([row[0] for row in run], edge, words)
            )
    return "\n\n".join(blocks)
