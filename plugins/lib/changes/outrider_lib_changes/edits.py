"""The shortest way from one sequence to another."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

# The exact method keeps a bit for each pair of items; past this, a banded one needs no table.
_MAX_PAIRS = 400_000_000


class Edit(NamedTuple):
    """`old[a:b]` becomes `new[c:d]`."""

    a: int
    b: int
    c: int
    d: int


def edits_between(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    numbers: dict[Hashable, int] = {}
    first, second = (
        [numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new)
    )
    if len(old) * len(new) <= _MAX_PAIRS:
        steps = Indel.opcodes(first, second)
    else:
        steps = Levenshtein.opcodes(first, second, score_hint=64)
    edits: list[Edit] = []
    for kind, a, b, c, d in steps.as_list():
        if kind == "equal":
            continue
        if edits and (edits[-1].b, edits[-1].d) == (a, c):
            edits[-1] = edits[-1]._replace(b=b, d=d)
        else:
            edits.append(Edit(a, b, c, d))
    return edits
