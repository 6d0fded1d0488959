"""Terms as the numbers that the index holds.

A token is a hash of a term and its scope, so that scopes share no list of passages, and no term
is parsed or too long. Its two lowest bits are a tier: a passage that repeats a term also has the
token of each tier that it reaches, by which the best passages for a common term are found.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import blake2b

from outrider import IndexedPassage, Scope

_OCCURRENCES_OF_TIERS = {1: 2, 2: 4, 3: 8}
_MAX_SMALLINT = 2**15 - 1


def token(scope: Scope, term: str) -> int:
    digest = blake2b(f"{scope.owner}\0{scope.access}\0{term}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True) & ~0b11


@dataclass(frozen=True)
class PassageTokens:
    passage: IndexedPassage
    tokens: list[int]
    """Those of its terms, then those of their tiers."""
    counts: list[int]


@dataclass(frozen=True)
class PageTokens:
    passages: list[PassageTokens] = field(default_factory=list)
    counts: Counter[int] = field(default_factory=Counter)


def tokenize(scope: Scope, passages: Iterable[IndexedPassage]) -> dict[int, PageTokens]:
    """Group passages by the key of their page."""
    token_of = cache(partial(token, scope))
    pages: dict[int, PageTokens] = defaultdict(PageTokens)
    for passage in passages:
        tokens = list(map(token_of, passage.terms))
        pages[passage.key].counts.update(tokens)
        pages[passage.key].passages.append(_passage_tokens(passage, tokens))
    return dict(pages)


def _passage_tokens(passage: IndexedPassage, tokens: Sequence[int]) -> PassageTokens:
    counts = Counter(tokens)
    tiers = [
        each + tier
        for tier, least in _OCCURRENCES_OF_TIERS.items()
        for each, count in counts.items()
        if count >= least
    ]
    capped = [min(count, _MAX_SMALLINT) for count in counts.values()]
    return PassageTokens(passage, [*counts, *tiers], capped)
