"""Find the passages that answer a question: shortlist by BM25, then ask the cross-encoder."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import anyio

from outrider import Host, Page

from .keywords import bm25
from .languages import languages_of
from .markup import plain
from .models import rerank
from .passages import Passage, passages
from .sentences import Span
from .terms import query_terms, terms

SHORTLIST = 24
_CACHED_PAGE_CHARS = 200_000


@dataclass(frozen=True)
class Ranked:
    page: Page
    passage: Passage
    score: float
    """From 0 to 1."""

    @property
    def excerpt(self) -> str:
        return self.page.markdown[self.passage.start : self.passage.end]

    @property
    def with_context(self) -> str:
        """The text as a model should read it: a passage seldom names its own subject."""
        context = dict.fromkeys(filter(None, (self.page.title[:100], self.passage.heading)))
        return f"{' - '.join(context)}: {plain(self.excerpt)}"


@dataclass(frozen=True)
class Ranking:
    items: list[Ranked]
    by_model: bool
    note: str | None = None
    """A warning for the reply, if a ranker that should have answered did not."""
    languages: frozenset[str] = frozenset()
    """Of the question and the passages, if a model ranked them."""

    @property
    def answers(self) -> bool:
        return bool(self.items) and (not self.by_model or self.items[0].score >= 0.2)


def _index(markdown: str) -> list[tuple[Passage, list[str]]]:
    return [
        (passage, terms(f"{passage.heading or ''} {plain(markdown[passage.start : passage.end])}"))
        for passage in passages(markdown)
    ]


_recent_index = lru_cache(maxsize=64)(_index)


def _shortlist(question: str, pages: Sequence[Page], size: int, within: Span) -> list[Ranked]:
    found: list[tuple[Page, Passage]] = []
    documents: list[list[str]] = []
    seen: set[str] = set()
    for page in pages:
        index = _recent_index if len(page.markdown) < _CACHED_PAGE_CHARS else _index
        title = terms(page.title)
        for passage, words in index(page.markdown):
            text = page.markdown[passage.start : passage.end]
            if text not in seen and within[0] <= passage.start < within[1]:
                seen.add(text)
                found.append((page, passage))
                documents.append(words + title)
    scores = bm25(query_terms(question), documents)
    order = sorted(range(len(found)), key=lambda i: -scores[i])[:size]
    top = max(scores, default=0.0) or 1.0
    return [Ranked(*found[i], scores[i] / top) for i in order]


async def rank(
    host: Host,
    question: str,
    pages: Sequence[Page],
    size: int = SHORTLIST,
    within: Span = (0, sys.maxsize),
    *,
    by_model: bool = True,
    settle: bool = False,
) -> Ranking:
    """Return at most `size` passages of `pages`, the best first.

    With `settle`, the second half of the shortlist is dropped if the first holds a sure answer.
    """
    items = await anyio.to_thread.run_sync(
        _shortlist, question, pages, size, within, abandon_on_cancel=True
    )
    by_keywords = [item for item in items if item.score > 0]
    if not (items and by_model and host.rankers):
        return Ranking(by_keywords, by_model=False)
    sample = " ".join(item.excerpt for item in items[:4])
    languages = languages_of(question, sample)
    texts = [item.with_context for item in items]
    logits = await rerank(host, question, texts, languages, size // 2 if settle else None)
    if logits.values is None:
        return Ranking(by_keywords, by_model=False, note=logits.note)
    scored = [
        # Halving the logit keeps the best scores apart instead of all rounding to 1.
        replace(item, score=1 / (1 + math.exp(-(logit + 2 * item.score - 1) / 2)))
        for item, logit in zip(items, logits.values, strict=False)
    ]
    scored.sort(key=lambda item: -item.score)
    return Ranking(scored, by_model=True, note=logits.note, languages=languages)
