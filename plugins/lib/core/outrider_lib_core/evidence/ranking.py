"""Find the passages that answer a question: by keywords, a cross-encoder and an embedder."""

import math
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import anyio

from outrider import Host, Page

from .confidence import confidence
from .languages import languages_of
from .models import passage_cosines, rerank
from .passages import Passage, with_context
from .sentences import Span
from .shortlist import Candidate, Place, Shortlist, shortlist

SHORTLIST = 32
"""How many passages the cross-encoder reads. The embedder reads twice as many."""
UNRELATED = 0.05
"""A passage that scores less is not worth sending even as the nearest one."""
NOTHING_ANSWERS = "Nothing that was read seems to answer this."


@dataclass(frozen=True)
class Weights:
    """What each sign adds to a passage's merit.

    They are round values near a fit on the questions of docs/benchmarks.md, whose figures change
    little with any one of them.
    """

    logit: float = 0.3
    cosine: float = 11.0
    keywords: float = 1.8
    opens_section: float = 0.5
    title: float = 2.0
    """Where a section's title is the question, its opening is the definition."""
    named_entry: float = 3.0
    rival_entry: float = -2.5
    own_site: float = 1.0
    code: float = 0.2
    code_for_how: float = 0.8
    weak: float = -2.0
    off_subject: float = -2.5
    other_language: float = -2.0
    sequel: float = -2.0
    """The passage after a good one often holds the example or the remedy, in other words."""
    logit_alone: float = 0.6
    keywords_alone: float = 6.0


_WEIGHTS = Weights()
# A passage with this much less merit than the best scores 1/e of its score.
_MERIT_SCALE = 4.0
# The rest need not be read if the best few by keywords hold a sure answer that has no rival.
_SETTLED_CONFIDENCE, _SETTLED_LEAD = 6.0, 2.0
_DOUBTFUL = -2.0
_LANGUAGE_SAMPLE = 4
_ASKS_HOW = re.compile(r"\bhow (?:to|do I|can I|do you)\b|\b(?:example|command|syntax)\b", re.I)


@dataclass(frozen=True)
class Ranked:
    page: Page
    passage: Passage
    score: float
    """From 0 to 1. The best passage has 0.5 or more if the pages answer the question."""

    @property
    def excerpt(self) -> str:
        return self.page.markdown[self.passage.start : self.passage.end]

    @property
    def with_context(self) -> str:
        return with_context(self.page, self.passage)


@dataclass(frozen=True)
class Ranking:
    items: list[Ranked]
    by_model: bool
    note: str | None = None
    """A warning for the reply, if a model that should have answered did not."""
    languages: frozenset[str] = frozenset()
    """Of the question and the passages, if a model ranked them."""

    @property
    def answers(self) -> bool:
        return any(item.score >= 0.5 for item in self.items)


@dataclass(frozen=True)
class Leads:
    """What an index knows beyond the pages' own words."""

    places: Collection[Place] = ()
    """Passages that the models should read even if no keyword matches."""
    merits: Mapping[str, float] = field(default_factory=dict)
    """Added to the passages of each address."""


@dataclass
class _Judged:
    candidate: Candidate
    prior: float
    cosine: float | None = None
    logit: float | None = None

    @property
    def text(self) -> str:
        return with_context(self.candidate.page, self.candidate.passage)

    @property
    def merit(self) -> float:
        keywords = self.candidate.keywords
        if self.cosine is None and self.logit is None:
            return self.prior + _WEIGHTS.keywords_alone * keywords
        merit = self.prior + _WEIGHTS.keywords * keywords
        if self.cosine is None:
            return merit + _WEIGHTS.logit_alone * (self.logit or 0.0)
        return merit + _WEIGHTS.cosine * self.cosine + _WEIGHTS.logit * (self.logit or 0.0)


def _prior(candidate: Candidate, question: str, language: str, leads: Leads) -> float:
    code = _WEIGHTS.code_for_how if _ASKS_HOW.search(question) else _WEIGHTS.code
    signs = (
        (candidate.opens_section, _WEIGHTS.opens_section),
        (candidate.passage.kind == "code", code),
        (candidate.is_named, _WEIGHTS.named_entry),
        (candidate.is_weak, _WEIGHTS.weak),
        (candidate.is_rival, _WEIGHTS.rival_entry),
        (candidate.is_own_site, _WEIGHTS.own_site),
        (candidate.is_off_subject, _WEIGHTS.off_subject),
        (candidate.language != language, _WEIGHTS.other_language),
    )
    merit = leads.merits.get(candidate.page.url, 0.0) + _WEIGHTS.title * candidate.title_likeness**2
    return merit + sum(weight for holds, weight in signs if holds)


def _best_first(judged: Sequence[_Judged]) -> list[_Judged]:
    return sorted(judged, key=lambda each: -each.merit)


def _confidence(found: Shortlist, judged: Sequence[_Judged]) -> float:
    ordered = _best_first(judged)
    # Neither a menu that names the subject answers, nor a page about another product.
    fit = [e for e in ordered if not (e.candidate.is_weak or e.candidate.is_off_subject)]
    if not fit:
        return _DOUBTFUL
    logit = max((each.logit for each in fit if each.logit is not None), default=None)
    cosine = max((each.cosine for each in fit if each.cosine is not None), default=None)
    return confidence(found.keywords, [each.candidate.terms for each in fit], logit, cosine)


def _is_settled(found: Shortlist, judged: Sequence[_Judged]) -> bool:
    best, *others = _best_first(judged)
    has_rival = any(best.merit - each.merit < _SETTLED_LEAD for each in others)
    return not has_rival and _confidence(found, judged) >= _SETTLED_CONFIDENCE


def _ranked(found: Shortlist, judged: Sequence[_Judged], size: int) -> list[Ranked]:
    if not judged:
        return []
    merits = {id(each.candidate): (each.merit, each.candidate) for each in judged}
    for each in judged:
        sequel, merit = each.candidate.sequel, each.merit + _WEIGHTS.sequel
        if sequel and not sequel.is_weak and merit > merits.get(id(sequel), (-math.inf,))[0]:
            merits[id(sequel)] = merit, sequel
    ordered = sorted(merits.values(), key=lambda pair: -pair[0])[:size]
    # Halving the logit keeps the best scores apart instead of all rounding to 1.
    best = 1 / (1 + math.exp(-_confidence(found, judged) / 2))
    return [
        Ranked(each.page, each.passage, best * math.exp((merit - ordered[0][0]) / _MERIT_SCALE))
        for merit, each in ordered
    ]


@dataclass
class _Models:
    host: Host
    question: str
    languages: frozenset[str]
    note: str | None = None

    async def add_logits(self, judged: Sequence[_Judged]) -> bool:
        texts = [each.text for each in judged]
        logits = await rerank(self.host, self.question, texts, self.languages)
        self.note = logits.note or self.note
        for each, logit in zip(judged, logits.values or (), strict=False):
            each.logit = logit
        return logits.values is not None

    async def add_cosines(self, judged: Sequence[_Judged]) -> bool:
        texts = [each.text for each in judged]
        near = await passage_cosines(self.host, self.question, texts, self.languages)
        self.note = self.note or near.note
        for number, each in enumerate(judged):
            each.cosine = near.values[number] if near.values else None
        return near.values is not None

    async def read(
        self, found: Shortlist, judged: list[_Judged], size: int, *, settle: bool
    ) -> list[_Judged] | None:
        """Return the passages that the ranker read, or None if there is no ranker to do so.

        It reads the best few by keywords, then those that the embedder prefers of the rest.
        """
        count = max(size * 3 // 8, 1)
        first, rest = judged[:count], judged[count:]
        if not await self.add_logits(first):
            return None
        has_cosines = await self.add_cosines(first)
        if settle and _is_settled(found, first):
            return first
        if has_cosines:
            await self.add_cosines(judged)
        rest = _best_first(rest)[: size - count]
        return first + rest if await self.add_logits(rest) else first


async def rank(
    host: Host,
    question: str,
    pages: Sequence[Page],
    size: int = SHORTLIST,
    within: Span = (0, sys.maxsize),
    *,
    by_model: bool = True,
    settle: bool = False,
    leads: Leads | None = None,
) -> Ranking:
    """Return at most `size` passages of `pages`, the best first.

    With `settle`, the models read no further if the best few by keywords hold a sure answer.
    """
    leads = leads or Leads()
    found = await anyio.to_thread.run_sync(
        shortlist, question, pages, 2 * size, within, leads.places, abandon_on_cancel=True
    )
    candidates = found.candidates
    language = candidates[0].language if candidates else ""
    judged = [_Judged(each, _prior(each, question, language, leads)) for each in candidates]
    note = None
    if judged and by_model and host.rankers:
        leading = [each for each in judged if each.candidate.language == language]
        sample = " ".join(each.text for each in leading[:_LANGUAGE_SAMPLE])
        models = _Models(host, question, languages_of(question, sample))
        read = await models.read(found, judged, size, settle=settle)
        if read is not None:
            return Ranking(_ranked(found, read, size), True, models.note, models.languages)
        note = models.note
    matching = [_Judged(each.candidate, each.prior) for each in judged if each.candidate.keywords]
    return Ranking(_ranked(found, matching, size), by_model=False, note=note)
