"""The classifier of blocks: a vocabulary and two passes of boosted trees, run by numpy.

The weights were trained on the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0) and
Zyte's article extraction benchmark (MIT). See train.py.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from .features import first_pass, second_pass
from .layout import Array, Layout
from .tokens import Tokens
from .vocabulary import Vocabulary

WEIGHTS = Path(__file__).with_name("weights.npz")
_ROWS_AT_ONCE = 128


class Forest:
    """Complete binary trees in heap order: the children of node n are 2n and 2n + 1."""

    def __init__(self, feature: Array, threshold: Array, value: Array) -> None:
        trees, self._width = feature.shape
        self._feature = feature.astype(np.int32).ravel()
        self._threshold = threshold.astype(np.float32).ravel()
        self._value = value.astype(np.float32).ravel()
        self._offsets = np.arange(trees, dtype=np.int32) * self._width

    def predict(self, rows: Array) -> Array:
        parts = [rows[i : i + _ROWS_AT_ONCE] for i in range(0, len(rows), _ROWS_AT_ONCE)]
        chance: Array = 1 / (1 + np.exp(-np.concatenate([self._logits(part) for part in parts])))
        return chance

    def _logits(self, rows: Array) -> Array:
        starts = np.arange(len(rows), dtype=np.int32)[:, None] * rows.shape[1]
        flat, node = rows.ravel(), np.ones((1, 1), np.int32)
        for _ in range(self._width.bit_length() - 1):
            place = node + self._offsets
            node = 2 * node + (
                flat.take(self._feature.take(place) + starts) > self._threshold.take(place)
            )
        logits: Array = self._value.take(node - self._width + self._offsets).sum(axis=1)
        return logits


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    first: Forest
    second: Forest

    @classmethod
    def from_arrays(cls, saved: Mapping[str, Array]) -> "Model":
        tokens, page_tokens = (
            bytes(saved[n]).decode().split("\n") for n in ("tokens", "page_tokens")
        )
        vocabulary = Vocabulary(
            dict(zip(tokens, saved["leaning"].tolist(), strict=True)),
            {token: row for row, token in enumerate(page_tokens)},
            saved["page_weights"].astype(np.float32),
        )
        first, second = (
            Forest(*(saved[f"{name}_{part}"] for part in ("feature", "threshold", "value")))
            for name in ("first", "second")
        )
        return cls(vocabulary, first, second)

    def chances(self, own: Array, landmarks: Array, layout: Layout, tokens: Tokens) -> Array:
        """Return each block's chance of being main content."""
        rows = first_pass(own, landmarks, layout, tokens, self.vocabulary)
        return self.second.predict(second_pass(rows, self.first.predict(rows), layout))


@cache
def trained() -> Model:
    with np.load(WEIGHTS) as saved:
        return Model.from_arrays(saved)
