"""What the classifier sees of each block. Any change here needs train.py to be run again."""

import re
import string
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .blocks import Block, Box
from .layout import Array, Layout, by_key
from .tokens import Tokens
from .vocabulary import Vocabulary

_KINDS = {"text": 0, "heading": 1, "code": 2, "table": 3, "image": 4}
_LANDMARKS = (
    "main",
    "article",
    "nav",
    "header",
    "footer",
    "aside",
    "form",
    "figure",
    "li",
    "noscript",
)
_ROLES = {"main": "main", "navigation": "nav", "contentinfo": "footer", "complementary": "aside"}
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€₽]")
_ASCII = bytes(range(128))
_DIGITS, _CAPITALS = string.digits.encode(), string.ascii_uppercase.encode()
_SENTENCE_ENDS = tuple('.!?:"”。！？')
_PROSE_CHARS = 80


def measure_blocks(blocks: Sequence[Block], title: str) -> Array:
    """Return what needs no vocabulary; the first columns are those that boxes add up."""
    title_words = set(title.lower().split())
    copies = Counter(block.text for block in blocks)
    seen: set[str] = set()
    rows = array("f")
    for block in blocks:
        text, size = block.text, len(block.text)
        start = text[:200]
        words = start.lower().split()
        word_count = len(words) or 1
        digits, capitals = _digits_and_capitals(start)
        per_char = 1 / (size or 1)
        is_prose = size >= _PROSE_CHARS and block.link_chars < size / 2
        rows.fromlist(
            [
                size,
                block.link_chars,
                size * is_prose,
                block.kind == "heading",
                len(block.images),
                digits > 0 and _PRICE.search(start) is not None,
                size * (copies[text] > 1),
                block.links,
                block.link_chars * per_char,
                block.anchor_chars * per_char,
                block.strong_chars * per_char,
                block.code_chars * per_char,
                block.control_chars * per_char,
                _KINDS[block.kind],
                block.markdown.find(" ") if block.kind == "heading" else 0,
                len(block.frames),
                text.endswith(_SENTENCE_ENDS),
                text.endswith(("...", "…", "…]")),
                text.count(". ") + text.count(", "),
                digits / (len(start) or 1),
                capitals / word_count,
                len(start) / word_count,
                len(title_words.intersection(words)) / max(word_count, len(title_words)),
                copies[text],
                text in seen,
            ]
        )
        seen.add(text)
    return np.frombuffer(rows, np.float32).reshape(len(blocks) or 1, -1)


def _digits_and_capitals(text: str) -> tuple[int, int]:
    """Count ASCII as bytes, which is ten times as quick, and only the rest one by one."""
    data = text.encode(errors="ignore")
    digits = len(data) - len(data.translate(None, _DIGITS))
    capitals = len(data) - len(data.translate(None, _CAPITALS))
    if rest := data.translate(None, _ASCII).decode():
        digits += sum(map(str.isdecimal, rest))
        capitals += sum(map(str.isupper, rest))
    return digits, capitals


@lru_cache(maxsize=20_000)
def _role(names: str) -> str | None:
    return next((_ROLES[name] for name in names.split() if name in _ROLES), None)


def mark_landmarks(boxes: Sequence[Box]) -> Array:
    marks = np.zeros((len(boxes), len(_LANDMARKS)))
    for index, box in enumerate(boxes):
        if (tag := _role(box.names) or box.tag) in _LANDMARKS:
            marks[index, _LANDMARKS.index(tag)] = 1
    return marks


def first_pass(
    own: Array, landmarks: Array, layout: Layout, tokens: Tokens, vocabulary: Vocabulary
) -> Array:
    size, index = own[:, 0], np.arange(layout.size)
    summary = vocabulary.summarise([*tokens.words, *tokens.inline, *tokens.boxes])
    words, inline, names = (
        summary[: layout.size],
        summary[layout.size : 2 * layout.size],
        summary[2 * layout.size :],
    )
    sums = np.column_stack([own[:, :7], words[:, 0] * size, np.ones(layout.size)])
    boxed = layout.in_boxes(sums)
    share = boxed[:, 0] / max(boxed[0, 0], 1)
    prose_share = boxed[:, 2] / max(boxed[0, 2], 1)

    # A name on a wrapper around the whole page says nothing about one block.
    telling = names * np.minimum(2.5 * (1 - prose_share), 1)[:, None]
    telling[0] = 0
    low, high = np.zeros((2, len(names)))
    np.minimum.at(low, layout.group, names[:, 1])
    np.maximum.at(high, layout.group, names[:, 2])
    inside = layout.down_paths(landmarks * prose_share[:, None] + landmarks * 0.01, np.maximum)
    on_path = [
        layout.down_paths(telling[:, 0], np.add),
        layout.down_paths(telling[:, 1], np.minimum),
        layout.down_paths(np.minimum(telling[:, 0], 0), np.minimum),
        layout.down_paths(np.maximum(names[:, 2], 0) * (share < 0.98), np.maximum),
        layout.down_paths(np.maximum(names[:, 0], 0) * prose_share, np.maximum),
        layout.down_paths((layout.group == np.arange(len(names))) * (share < 1) * 1.0, np.add),
    ]
    alike = np.bincount(layout.kind)[layout.kind]
    about_box = _table([share, prose_share, low, high, alike, boxed[:, 8], *_proportions(boxed)])
    columns = [own, words, inline, names[layout.box], _table(on_path)[layout.box]]
    columns += [inside.astype(np.float32)[layout.box], about_box[layout.group[layout.box], 2:5]]
    for level in layout.levels[:3]:
        columns += [about_box[level], (index - layout.start[level]) / boxed[level, 8]]
    columns += [about_box[layout.levels[3], :5]]

    for near in layout.nearby(sums[:, [0, 1, 7]], (-1, -1), (1, 1), (-5, -1), (1, 5)):
        per_char = 1 / np.maximum(near[:, :1], 1)
        columns += [near[:, 0], near[:, 1:] * per_char]
    heading = layout.heading
    columns += [words[heading, :2], own[heading, 14], index - heading, by_key(layout.section, size)]
    kind = layout.kind[layout.box]
    columns += [
        by_key(kind, size) / max(boxed[0, 0], 1),
        by_key(kind, own[:, 2]) / max(boxed[0, 2], 1),
    ]

    headline = int(np.argmax((own[:, 14] == 1) + own[:, 22] * (1 + own[:, 3])))
    densest = int(np.argmax(np.bincount(layout.levels[0], own[:, 2])))
    passed, prose_passed = np.cumsum(size), np.cumsum(own[:, 2])
    columns += [
        index / layout.size,
        passed / max(passed[-1], 1),
        prose_passed / max(boxed[0, 2], 1),
    ]
    columns += [index - headline, passed - passed[headline], prose_passed - prose_passed[headline]]
    columns += [prose_share[layout.shared_with(headline)]]
    columns += [index - layout.start[densest], index - layout.end[densest]]
    columns += [share[layout.shared_with(int(layout.start[densest]))] - share[densest]]

    page = [*boxed[0, [0, 2, 5, 8]], boxed[0, 1] / max(boxed[0, 0], 1), prose_share[densest]]
    page += [*landmarks.sum(axis=0)[:2], *vocabulary.page_type(tokens.page)]
    columns.append(np.broadcast_to(page, (layout.size, len(page))))
    return _table(columns)


def _proportions(boxed: Array) -> list[Array]:
    chars, count = np.maximum(boxed[:, 0], 1), np.maximum(boxed[:, 8], 1)
    return [boxed[:, i] / chars for i in (1, 2, 6, 7)] + [boxed[:, i] / count for i in (0, 3, 4, 5)]


def second_pass(first: Array, chance: Array, layout: Layout) -> Array:
    """Return further columns: what the first pass thought of each block's surroundings."""
    size = first[:, 0] + 10
    mass = chance * size
    sums = np.column_stack([mass, size])
    boxed, total = layout.in_boxes(sums), mass.sum() + 1e-6
    columns = [chance, np.cumsum(mass) / total, np.full(layout.size, total)]
    columns += [chance - chance.max(), np.full(layout.size, (mass * chance).sum() / total)]
    near = layout.nearby(sums, (-1, -1), (1, 1), (-3, -1), (1, 3), (-12, -1), (1, 12))
    columns.append((near[..., 0] / np.maximum(near[..., 1], 1)).T)
    for level in layout.levels:
        held, whole = boxed[level].T
        columns += [held / whole, held / total]
    for keys in (layout.section, layout.kind[layout.box], layout.kind[layout.levels[0]]):
        held = by_key(keys, mass)
        columns += [held / by_key(keys, size), held / total]
    # The box that would score best if it were the whole answer.
    best = int(np.argmax(boxed[:, 0] / (boxed[:, 1] + total)))
    index = np.arange(layout.size)
    columns += [index - layout.start[best], index - layout.end[best]]
    columns += [(index >= layout.start[best]) & (index < layout.end[best])]
    columns += [np.full(layout.size, boxed[best, 0] / (boxed[best, 1] + total))]
    return _table(columns)


def _table(columns: list[Array]) -> Array:
    """Move the columns into one table of 32 bits, so that a huge page's are not held twice."""
    end = sum(column.size // len(column) for column in columns)
    table = np.empty((len(columns[0]), end), np.float32, order="F")
    while columns:
        column = columns.pop().reshape(len(table), -1)
        start = end - column.shape[1]
        table[:, start:end], end = column, start
    return table
