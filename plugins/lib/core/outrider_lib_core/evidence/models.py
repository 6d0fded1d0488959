"""Use the models that read a text's language. One that fails costs only its own result."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from outrider import Host, LocalModel, OutriderError, Ranker

from .languages import language_of
from .vectors import Vectors

# Far beyond certainty, and small enough for `math.exp`.
_MAX_LOGIT = 100.0


@dataclass(frozen=True)
class Scores:
    values: list[float] | None = None
    """None if no model gave any, so that keywords have to do."""
    note: str | None = None
    """A warning for the reply, if a model that should have answered did not."""


def reads(model: LocalModel, *languages: str) -> bool:
    # A plugin's model need not inherit the protocol's default.
    known = getattr(model, "languages", None)
    return known is None or all(language in known for language in languages)


def model_failure(host: Host, what: str, error: Exception) -> str:
    """Log a failure, and return a sentence for the reply. A plugin's own text may hold a secret."""
    if isinstance(error, OutriderError):
        return error.message
    host.log("warning", f"{what} failed", error=type(error).__name__)
    return f"{what} failed ({type(error).__name__})."


def _unusable(message: str) -> OutriderError:
    return OutriderError("model_unavailable", message, "Run `outrider doctor`.", status=503)


async def _is_ready_for(model: LocalModel, languages: Collection[str]) -> bool:
    if not reads(model, *languages):
        return False
    if reason := await model.load():
        raise _unusable(reason)
    # A model that has only now been downloaded may know better.
    return reads(model, *languages)


async def _logits(ranker: Ranker, question: str, texts: Sequence[str]) -> list[float]:
    logits = [float(logit) for logit in await ranker.score(question, texts)]
    if len(logits) != len(texts) or any(map(math.isnan, logits)):
        raise _unusable(f"the ranker {ranker.name} did not give one score for each text.")
    return [max(-_MAX_LOGIT, min(logit, _MAX_LOGIT)) for logit in logits]


async def rerank(
    host: Host,
    question: str,
    texts: Sequence[str],
    languages: Collection[str],
) -> Scores:
    """Return the logits of the first ranker, by priority, that reads all `languages` and works."""
    if not texts:
        return Scores([])
    failures: list[str] = []
    for ranker in host.rankers.values():
        if failures and getattr(ranker, "on_demand", False):
            # Another ranker reads these languages, and its failure is no cause for a large download.
            continue
        try:
            if not await _is_ready_for(ranker, languages):
                continue
            logits = await _logits(ranker, question, texts)
        except Exception as error:
            failures.append(model_failure(host, f"the ranker {ranker.name}", error))
            continue
        note = f"Ranked by {ranker.name} instead: {' '.join(failures)}" if failures else None
        return Scores(logits, note)
    return Scores(note=f"Ranked by keywords alone: {' '.join(failures)}" if failures else None)


async def _cosines(
    host: Host, text: str, others: Sequence[str], languages: Collection[str], instead: str
) -> Scores:
    embedder = host.embedder
    if embedder is None:
        return Scores()
    try:
        if not await _is_ready_for(embedder, languages):
            return Scores()
        own, *vectors = await host.shared(Vectors).of(embedder, [text, *others])
        values = [float(sum(a * b for a, b in zip(own, each, strict=True))) for each in vectors]
        if not all(map(math.isfinite, values)):
            raise ValueError("a vector is not finite")
    except Exception as error:
        failure = model_failure(host, f"the embedder {embedder.name}", error)
        return Scores(note=f"{instead}: {failure}")
    return Scores(values)


async def cosines(host: Host, text: str, others: Sequence[str]) -> Scores:
    """Return how near in meaning each of `others` is, if the embedder reads `text`'s language."""
    return await _cosines(host, text, others, [language_of(text)], "Compared by keywords alone")


async def passage_cosines(
    host: Host, question: str, texts: Sequence[str], languages: Collection[str]
) -> Scores:
    return await _cosines(host, question, texts, languages, "Ranked without the embedder")
