"""Ranking by keywords, and the fusion of rankings."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from .markup import plain
from .passages import PASSAGE_CHARS, Passage, passages
from .terms import query_terms, terms

T = TypeVar("T", bound=Hashable)
_K1, _B = 1.2, 0.6
_RRF_K = 60
# On pages about one subject, its name is in every passage, and still worth having.
_LEAST_WEIGHT = 1.5


class Bm25:
    """`holders` says how many of `total` texts have each wanted term."""

    def __init__(self, holders: Mapping[str, int], total: int) -> None:
        self.total = total
        self.lacks_a_term = 0 in holders.values()
        self._weights = {t: math.log(1 + (total - n + 0.5) / (n + 0.5)) for t, n in holders.items()}

    def coverage(self, held: Collection[str]) -> float:
        """Return the share of the wanted terms, by weight, that a text has."""
        weights = {term: max(weight, _LEAST_WEIGHT) for term, weight in self._weights.items()}
        found = sum(weight for term, weight in weights.items() if term in held)
        return found / (sum(weights.values()) or 1.0)

    def of_counts(self, counts: Mapping[str, int], relative_length: float) -> float:
        damping = _K1 * (1 - _B + _B * relative_length)
        return math.fsum(
            self._weights[t] * n * (_K1 + 1) / (n + damping) for t, n in counts.items()
        )

    def of_terms(self, text: Sequence[str], usual_length: float) -> float:
        counts = Counter(filter(self._weights.__contains__, text))
        return self.of_counts(counts, len(text) / usual_length)


def bm25(wanted: Sequence[str], documents: Sequence[Sequence[str]]) -> list[float]:
    """Score each list of terms against the wanted terms."""
    keep = set(wanted)
    holders = Counter(term for document in documents for term in keep.intersection(document))
    scorer = Bm25(holders, len(documents))
    usual = sum(map(len, documents)) / max(len(documents), 1) or 1.0
    return [scorer.of_terms(document, usual) for document in documents]


def best_span(markdown: str, query: str, start: int = 0, end: int | None = None) -> Passage:
    """Return the passage, within a stretch of `markdown`, whose words best match `query`."""
    stretch = markdown[start:end]
    found = passages(stretch, PASSAGE_CHARS) or [Passage(0, 0)]
    best = found[0]
    if len(found) > 1:
        texts = [terms(plain(f"{p.heading or ''} {stretch[p.start : p.end]}")) for p in found]
        scores = bm25(query_terms(query), texts)
        best = found[scores.index(max(scores))]
    return replace(best, start=start + best.start, end=start + best.end)


def fuse(rankings: Iterable[Iterable[T]]) -> dict[T, float]:
    """Fuse rankings by reciprocal rank; the best comes first."""
    scores: dict[T, float] = {}
    for ranking in rankings:
        for position, item in enumerate(dict.fromkeys(ranking), 1):
            scores[item] = scores.get(item, 0.0) + 1 / (_RRF_K + position)
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))
