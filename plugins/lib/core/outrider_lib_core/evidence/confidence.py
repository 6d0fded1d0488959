"""How likely it is that the pages answer a question at all, as a logit."""

from collections.abc import Collection, Sequence

from .keywords import Bm25

# These were chosen on the answerable and unanswerable questions of docs/benchmarks.md.
# Each sign is counted from its usual value for a question that is barely answered.
_USUAL_LOGIT, _USUAL_LOGIT_ALONE = -1.5, -3.0
_USUAL_COSINE, _COSINE_WEIGHT, _COSINE_LIMIT = 0.55, 30.0, 4.0
_USUAL_COVERAGE, _COVERAGE_WEIGHT = 0.5, 8.0
_ABSENT_WORD = 5.0
# That a word is absent from a few paragraphs says little.
_MANY_PASSAGES = 200
# A cross-encoder that is this sure needs no other sign; an absent word still counts against it.
_SURE_LOGIT, _DOUBT_SHARE = 1.5, 0.7
_LEAST_COVERAGE, _COVERAGE_WEIGHT_ALONE = 0.25, 16.0
_LEADERS = 5


def confidence(
    keywords: Bm25,
    leaders: Sequence[Collection[str]],
    logit: float | None = None,
    cosine: float | None = None,
) -> float:
    """Judge by the terms of the best passages, and by the best that each model gave, if it did."""
    coverage = max(map(keywords.coverage, leaders[:_LEADERS]), default=0.0)
    doubt = 0.0
    if keywords.lacks_a_term:
        doubt = _ABSENT_WORD * min(keywords.total / _MANY_PASSAGES, 1.0)
    if logit is None:
        return _COVERAGE_WEIGHT_ALONE * (coverage - _LEAST_COVERAGE) - doubt
    total = logit + _COVERAGE_WEIGHT * (coverage - _USUAL_COVERAGE) - doubt
    if cosine is None:
        total -= _USUAL_LOGIT_ALONE
    else:
        total += max(_COSINE_WEIGHT * (cosine - _USUAL_COSINE), -_COSINE_LIMIT) - _USUAL_LOGIT
    return max(total, logit - _SURE_LOGIT - _DOUBT_SHARE * doubt)
