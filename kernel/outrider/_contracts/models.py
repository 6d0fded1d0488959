"""Models: rankers, embedders and language models."""

from collections.abc import Collection, Sequence
from typing import Protocol

from .part import Part


class LocalModel(Part, Protocol):
    languages: Collection[str] | None = None
    """The ISO 639-1 codes of the languages that it reads, or None for any."""
    on_demand: bool = False
    """A large ranker that is installed and loaded only for languages that no earlier one reads."""

    async def load(self) -> str | None:
        """Get ready if that is quick. Return None when ready, or else the reason why not."""
        ...


class Ranker(LocalModel, Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return a logit for each text: above 0, it more likely answers the query than not."""
        ...


class Embedder(LocalModel, Protocol):
    identity: str
    """Vectors can be compared only if they were made under the same identity."""

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Return a vector of length 1 for each text."""
        ...


class LLM(Part, Protocol):
    async def complete(self, system: str, prompt: str, max_tokens: int) -> str:
        """Return the whole answer; raise `OutriderError` for a refusal or a cut-off one."""
        ...
