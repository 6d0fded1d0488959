"""The words and element names by which the classifier knows a page."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .blocks import Block, Box

_NAME = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = re.compile(r"[^\W\d_]+|\d+|[©$€£%?:|»›→]")
_WORDS_READ = 40
_SHORT = 4


@dataclass(frozen=True)
class Tokens:
    """Each kind has its own prefix in the vocabulary."""

    boxes: list[tuple[str, ...]]
    words: list[list[str]]
    inline: list[list[str]]
    page: list[str]


@lru_cache(maxsize=20_000)
def _names(names: str, prefix: str) -> tuple[str, ...]:
    found: list[str] = []
    for name in names[:300].split():
        parts = [part.lower() for part in _NAME.findall(name)]
        found += parts + [f"{a}-{b}" for a, b in itertools.pairwise(parts)]
    return tuple(prefix + token for token in dict.fromkeys(found))


def _words(block: Block) -> list[str]:
    found = _WORD.findall(block.text[: 8 * _WORDS_READ].lower())[:_WORDS_READ]
    words = ["0" if word.isdigit() else word for word in found]
    # A word means one thing in a label, such as "Share", and another in a sentence.
    if len(words) <= _SHORT:
        return [f"s:{word}" for word in dict.fromkeys([*words, " ".join(words)])]
    return [*words, f"^{words[0]} {words[1]}"]


def tokenize(blocks: Sequence[Block], boxes: Sequence[Box], declared: Sequence[str]) -> Tokens:
    """`declared` are the types that the page gives itself in its metadata."""
    names = [(f"<{box.tag}", *_names(box.names, ".")) for box in boxes]
    inline = [
        [t for names in dict.fromkeys(b.names[:8]) for t in _names(names, "i:")] for b in blocks
    ]
    page = {token for tokens in set(names) for token in tokens} | {f"t:{t}" for t in declared}
    return Tokens(names, [_words(block) for block in blocks], inline, sorted(page))
