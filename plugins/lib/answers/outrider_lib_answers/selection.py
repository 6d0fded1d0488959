"""Pick the sentences that answer."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from outrider import Host
from outrider_lib_core.evidence import (
    Passage,
    Ranked,
    Ranking,
    Scores,
    bm25,
    plain,
    query_terms,
    rerank,
    sentences,
    terms,
)

_PASSAGES = 8
_MIN_CHARS, _SHORT_CHARS = 25, 60
_FENCED = re.compile(r"^[ >]*```.*?(?:\n[ >]*```|\Z)", re.M | re.S)
_CODE = re.compile(
    r"(?:^[ >]*```[^\n]*\n(.+?)(?:\n[ >]*```|\Z)|(?<![\\`])`([^`\n]+)`)", re.M | re.S
)
_ITEM = re.compile(r"(?:[-*+]|\d+\.) ")
_LEANS_BACK = re.compile(r"(?:This|These|That|Those|Such|However|Otherwise|If so|The default)\b")
_WANTS_CODE = re.compile(r"\b(?:how (?:to|do|can)|example|code|syntax|command)\b", re.I)
_REPEATS = 0.85
# Below these, the best sentence is merely on the subject.
_CONFIDENT_SCORE, _CONFIDENT_SHARE = 0.5, 0.6


def quote_text(item: Ranked) -> str:
    """Return an excerpt as a reader sees it, on one line."""
    pieces = _CODE.split(item.excerpt)
    prose = (plain(re.sub(r"(?m)^[ >]*(?:[-*+]|#+) ", "", text)) for text in pieces[::3])
    # Brackets are markup in prose, but content in code.
    code = (block or span for block, span in zip(pieces[1::3], pieces[2::3], strict=True))
    marked = (f"`{text.strip()}`" if "[" in text else text for text in code)
    return " ".join("".join(chain(*zip_longest(prose, marked, fillvalue=""))).split())


def logit(score: float) -> float:
    return math.log(max(score, 1e-6) / max(1 - score, 1e-6))


def _is_listing(item: Ranked) -> bool:
    return 2 * sum(map(len, _FENCED.findall(item.excerpt))) > len(item.excerpt)


def _split(item: Ranked) -> list[Ranked]:
    """A listing stays whole; a label or a lead-in stays with what it introduces."""
    text, start, end = item.page.markdown, item.passage.start, item.passage.end
    spans: list[tuple[int, int]] = []
    for a, b in [
        *(found.span() for found in _FENCED.finditer(item.excerpt)),
        (end - start, end - start),
    ]:
        spans += sentences(text, spans[-1][1] if spans else start, start + a)
        spans += [(start + a, start + b)] * (b > a)
    joined: list[tuple[int, int]] = []
    for a, b in spans:
        before = plain(text[slice(*joined[-1])]) if joined else ""
        is_label = len(before) < _SHORT_CHARS and not before.endswith((".", "。"))
        continues_list = ":\n" in before and _ITEM.match(text, a)
        if before and (
            is_label
            or continues_list
            or before.endswith(":")
            or len(before) < _MIN_CHARS
            or (_LEANS_BACK.match(text, a) and len(before) < 200)
        ):
            joined[-1] = joined[-1][0], b
        else:
            joined.append((a, b))
    return [
        replace(item, passage=Passage(a, b, item.passage.heading))
        for a, b in joined
        if re.search(r"\w", text[a:b]) and (b - a >= _MIN_CHARS or len(joined) == 1)
    ]


async def best_sentences(host: Host, question: str, ranking: Ranking) -> Ranking:
    """Rank the sentences of the best passages. A sentence counts together with its passage."""
    found = [sentence for item in ranking.items[:_PASSAGES] for sentence in _split(item)]
    keywords = bm25(query_terms(question), [terms(quote_text(item)) for item in found])
    shares = [score / (max(keywords) or 1) for score in keywords]
    own = Scores()
    if ranking.by_model:
        own = await rerank(host, question, [i.with_context for i in found], ranking.languages)
    if own.values is not None:
        wants_code = _WANTS_CODE.search(question)
        logits = [
            0.6 * logit(i.score) + 0.2 * x + 0.3 * share - (not wants_code and _is_listing(i))
            for i, x, share in zip(found, own.values, shares, strict=True)
        ]
        scores = [1 / (1 + math.exp(-x)) for x in logits]
    else:
        scores = [(item.score + share) / 2 for item, share in zip(found, shares, strict=True)]
    scored = [replace(item, score=score) for item, score in zip(found, scores, strict=True)]
    scored.sort(key=lambda item: -item.score)
    return replace(ranking, items=scored, by_model=own.values is not None, note=own.note)


def without_repeats(items: Iterable[Ranked], most: int) -> list[Ranked]:
    kept: list[tuple[Ranked, set[str]]] = []
    for item in items:
        words = set(terms(quote_text(item)))
        figures = {word for word in words if word.isdigit()}
        if not any(
            len(words & other) >= _REPEATS * len(words) and figures <= other for _, other in kept
        ):
            kept.append((item, words))
        if len(kept) == most:
            break
    return [item for item, _ in kept]


def is_answer(question: str, best: Sequence[Ranked], *, by_model: bool) -> bool:
    """Say whether the best sentences answer the question, or only come closest."""
    wanted = set(query_terms(question))
    held = {term for item in best[:4] for term in terms(item.with_context)}
    covered = len(wanted & held) >= (_CONFIDENT_SHARE - 0.15 * by_model) * len(wanted)
    return bool(best) and covered and (not by_model or best[0].score >= _CONFIDENT_SCORE)
