"""Why each result stands where it does: components from 0 to 1, and their weighted mean."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from outrider import Host, Json, host_of
from outrider_lib_core.evidence import Scores, cosines, query_terms, terms

from .candidates import Candidate
from .request import SearchRequest

_WEIGHTS = {
    "cross_encoder": 4.0,
    "base_rrf": 3.0,
    "context_cosine": 3.0,
    "lexical_alignment": 2.0,
    "recency_boost": 1.5,
    "engine_consensus": 1.0,
    "rare_terms": 1.0,
    "domain_quality": 0.5,
}
_HALF_LIFE_DAYS = 30
_INSTITUTION = re.compile(r"\.(?:gov|edu|int|(?:gov|edu|ac|go)\.\w\w)$")
_REFERENCE = re.compile(r"^(?:docs?|developers?|learn|wiki)\.|\.(?:org|readthedocs\.io)$")


def _text(candidate: Candidate) -> str:
    return f"{candidate.hit.title} {candidate.hit.snippet}"


def _domain_quality(url: str, wanted: Sequence[str]) -> float:
    """Judged by the shape of the address; there is no list of sites."""
    host = host_of(url)
    quality = 0.4 + 0.1 * url.startswith("https:") - 0.2 * (host.count("-") >= 2)
    quality += 0.3 * bool(_INSTITUTION.search(host)) + 0.2 * bool(_REFERENCE.search(host))
    is_subjects_own = not set(wanted).isdisjoint(terms(" ".join(host.split(".")[-2:-1])))
    return min(quality + 0.3 * is_subjects_own, 1.0)


def _word_overlap(context: str, texts: list[str]) -> list[float]:
    wanted = set(query_terms(context))
    found = [set(query_terms(text)) for text in texts]
    return [len(wanted & words) / (math.sqrt(len(wanted) * len(words)) or 1) for words in found]


async def score(
    host: Host,
    candidates: Sequence[Candidate],
    request: SearchRequest,
    understanding: Json,
    *,
    by_model: bool,
) -> str | None:
    """Fill in what can be known before any page is read; return a warning if a model failed."""
    asked = [query_terms(question) for question in request.questions]
    held = [set(terms(f"{_text(c)} {c.hit.url.partition('://')[2]}")) for c in candidates]
    holders = Counter(term for words in held for term in words)
    rare = {t for t in asked[0] if 0 < holders[t] <= len(held) / 3} | set(
        terms(" ".join(understanding["compound_terms"]))
    )
    engines = len({name for candidate in candidates for name in candidate.engines})
    best = max((candidate.fused for candidate in candidates), default=1.0)
    for candidate, words in zip(candidates, held, strict=True):
        candidate.components = {
            "base_rrf": candidate.fused / best,
            "lexical_alignment": max(len(words.intersection(q)) / max(len(q), 1) for q in asked),
            "engine_consensus": len(candidate.engines) / engines,
            "domain_quality": _domain_quality(candidate.hit.url, asked[0]),
        } | ({"rare_terms": len(rare & words) / len(rare)} if rare else {})
    score_recency(candidates, request, understanding)
    if not request.context:
        return None
    texts = [_text(candidate) for candidate in candidates]
    by_meaning = await cosines(host, request.context, texts) if by_model else Scores()
    closeness = by_meaning.values or _word_overlap(request.context, texts)
    for candidate, value in zip(candidates, closeness, strict=True):
        candidate.components["context_cosine"] = max(value, 0)
    return by_meaning.note


def score_recency(
    candidates: Sequence[Candidate], request: SearchRequest, understanding: Json
) -> None:
    if understanding["intent"] == "news" or (request.queries[0].since and not request.needs_date):
        for candidate in candidates:
            published = candidate.dated[0]
            age = max((date.today() - published).days, 0) if published else math.inf
            candidate.components["recency_boost"] = 0.5 ** (age / _HALF_LIFE_DAYS)


def final(candidate: Candidate) -> float:
    parts = candidate.components
    return sum(_WEIGHTS[name] * value for name, value in parts.items()) / sum(
        map(_WEIGHTS.__getitem__, parts)
    )


def explain(candidate: Candidate) -> Json:
    parts = candidate.components
    total = sum(_WEIGHTS[name] for name in parts)
    shares = sorted(
        ((_WEIGHTS[name] * value / total, name) for name, value in parts.items()), reverse=True
    )
    return {
        "final": round(final(candidate), 3),
        "components": {
            n: round(parts.get(n, 0), 2) for n in _WEIGHTS if n in parts or n != "cross_encoder"
        },
        "explanation": "mostly " + ", ".join(f"{name} +{share:.2f}" for share, name in shares[:2]),
    }
