"""The words and element names by which the classifier knows a page."""

import itertools
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .blocks import Block, Box

_NAME = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = re.compile(r"[^\W\d_]+|\d+|[©$€£%?:|»›→]")
_WORDS_READ = 40
_SHORT = 4
_NAME_CHARS = 300


@dataclass(frozen=True)
class Tokens:
    """Each kind has its own prefix in the vocabulary."""

    boxes: list[tuple[str, ...]]
    words: list[list[str]]
    inline: list[Sequence[str]]
    page: list[str]


@lru_cache(maxsize=20_000)
def _names(names: str, prefix: str) -> tuple[str, ...]:
    found: list[str] = []
    for name in names[:_NAME_CHARS].split():
        parts = [part.lower() for part in _NAME.findall(name)]
        found += parts + [f"{a}-{b}" for a, b in itertools.pairwise(parts)]
    return tuple(prefix + token for token in dict.fromkeys(found))


@lru_cache(maxsize=20_000)
def _parts(piece: str) -> tuple[str, ...]:
    return tuple("0" if word.isdigit() else word for word in _WORD.findall(piece))


def _words(block: Block) -> list[str]:
    words: list[str] = []
    for piece in block.text[: 8 * _WORDS_READ].lower().split():
        if piece.isalpha():
            words.append(piece)
        else:
            words += _parts(piece)
        if len(words) >= _WORDS_READ:
            del words[_WORDS_READ:]
            break
    # A word means one thing in a label, such as "Share", and another in a sentence.
    if len(words) <= _SHORT:
        # Interned, since a huge page repeats its labels.
        return [sys.intern(f"s:{word}") for word in dict.fromkeys([*words, " ".join(words)])]
    return [*words, f"^{words[0]} {words[1]}"]


@lru_cache(maxsize=20_000)
def _box(tag: str, names: str) -> tuple[str, ...]:
    return (f"<{tag}", *_names(names, "."))


def _inline(block: Block) -> Sequence[str]:
    return [token for names in dict.fromkeys(block.names[:8]) for token in _names(names, "i:")]


def tokenize(blocks: Sequence[Block], boxes: Sequence[Box], declared: Sequence[str]) -> Tokens:
    """`declared` are the types that the page gives itself in its metadata."""
    names = [_box(box.tag, box.names[:_NAME_CHARS]) for box in boxes]
    inline = [_inline(block) if block.names else () for block in blocks]
    page = {f"t:{kind}" for kind in declared}.union(*set(names))
    return Tokens(names, [_words(block) for block in blocks], inline, sorted(page))
