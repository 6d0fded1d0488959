"""What the training pages say about each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
PAGE_TYPES = ("article", "documentation", "service", "forum", "listing", "collection", "product")


@dataclass(frozen=True)
class Vocabulary:
    leaning: dict[str, float]
    """Above 0, the token mostly stands in main content; below, mostly outside it."""
    page_rows: dict[str, int]
    page_weights: Floats
    """For each of `page_rows`, its weight for each of PAGE_TYPES; the last row is the bias."""

    def summarise(self, groups: Sequence[Sequence[str]]) -> Floats:
        """Return the mean, least and greatest leaning in each group."""
        sizes = np.fromiter(map(len, groups), np.intp, len(groups))
        found = map(self.leaning.get, chain.from_iterable(groups), repeat(0.0))
        values = np.fromiter(chain(found, [0.0]), np.float32, sizes.sum() + 1)
        starts = np.append(np.cumsum(sizes) - sizes, sizes.sum())
        total, low, high = (
            f.reduceat(values, starts)[:-1] for f in (np.add, np.minimum, np.maximum)
        )
        summary: Floats = np.stack(
            [total / np.maximum(sizes, 1), low, high], axis=1, dtype=np.float32
        )
        summary[sizes == 0] = 0
        return summary

    def page_type(self, tokens: Sequence[str]) -> Floats:
        rows = [self.page_rows[token] for token in tokens if token in self.page_rows]
        logits = (
            self.page_weights[rows].sum(axis=0) / max(len(rows), 1) ** 0.5 + self.page_weights[-1]
        )
        odds: Floats = np.exp(logits - logits.max())
        odds /= odds.sum()
        return odds
