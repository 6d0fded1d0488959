"""The vectors of recently read passages, since the next question often reads the same pages."""

import hashlib
from array import array
from collections import OrderedDict
from collections.abc import Sequence

from outrider import Embedder, Host

# About 7 MB, at 384 dimensions.
_KEPT = 4000


class Vectors:
    def __init__(self, host: Host) -> None:
        self._kept: OrderedDict[bytes, Sequence[float]] = OrderedDict()

    async def of(self, embedder: Embedder, texts: Sequence[str]) -> list[Sequence[float]]:
        keys = [hashlib.sha256(f"{embedder.identity}\n{text}".encode()).digest() for text in texts]
        found = {key: self._kept[key] for key in keys if key in self._kept}
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        if new:
            vectors = await embedder.embed(list(new.values()))
            found |= {key: array("f", vector) for key, vector in zip(new, vectors, strict=True)}
        for key, vector in found.items():
            self._kept[key] = vector
            self._kept.move_to_end(key)
        while len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        return [found[key] for key in keys]
