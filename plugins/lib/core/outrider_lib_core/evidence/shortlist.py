"""Choose by keywords the passages that are worth a model's time."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from outrider import Page

from .keywords import Bm25, bm25
from .languages import language_of
from .markup import plain
from .passages import CACHED_PAGE_CHARS, Passage, passages
from .sentences import Span
from .subjects import is_named, subjects_of
from .terms import query_terms, terms
from .titles import TitleMatcher

Place = tuple[str, int]
"""A page's address, and where a passage of it starts."""

_CACHED_PAGES = 24
_STRUCK = re.compile(r"~~[^~\n]+~~")
_LANGUAGE_SAMPLE_CHARS = 6000
# What a passage's keyword score is multiplied by.
_NAMED, _WEAK, _OFF_SUBJECT, _OTHER_LANGUAGE = 1.5, 0.3, 0.6, 0.7
_NEIGHBOUR_SHARE = 0.3
# A page is about a product if its address or title names it, or this share of its passages.
_SUBJECT_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class _Cut:
    passage: Passage
    terms: list[str]
    is_weak: bool


@dataclass(slots=True)
class Candidate:
    page: Page
    passage: Passage
    terms: list[str]
    is_weak: bool
    """A menu, a list of references, or struck-out text."""
    is_own_site: bool
    """It is on the site of a product that the question names."""
    is_off_subject: bool
    language: str
    opens_section: bool
    sequel: "Candidate | None" = None
    """The next passage, if its section goes on."""
    is_named: bool = False
    """It is in an entry that the question names."""
    is_rival: bool = False
    """It is in an entry beside the named one, whose facts a reader would take for that one's."""
    title_likeness: float = 0.0
    keywords: float = 0.0
    """From 0 to 1, for the best."""


@dataclass(frozen=True)
class Shortlist:
    candidates: list[Candidate]
    keywords: Bm25
    """The question's terms, by how rare they are in the pages."""


def _cut(markdown: str) -> list[_Cut]:
    cuts = []
    for passage in passages(markdown):
        text = markdown[passage.start : passage.end]
        struck = sum(map(len, _STRUCK.findall(text)))
        # The headings count twice.
        words = terms(f"{passage.table_header or ''} {plain(text)}")
        words += 2 * terms(passage.heading or "")
        cuts.append(_Cut(passage, words, passage.kind == "menu" or struck > len(text) / 2))
    return cuts


_recent_cuts = lru_cache(maxsize=_CACHED_PAGES)(_cut)


def _is_about(page: Page, cuts: Sequence[_Cut], subject: str) -> bool:
    if is_named(subject, terms(f"{page.url} {page.title}")):
        return True
    return sum(is_named(subject, cut.terms) for cut in cuts) >= _SUBJECT_SHARE * len(cuts)


def _candidates(page: Page, subjects: Sequence[str], within: Span) -> list[Candidate]:
    markdown = page.markdown
    cuts = _recent_cuts(markdown) if len(markdown) < CACHED_PAGE_CHARS else _cut(markdown)
    is_own_site = bool(subjects_of(subjects, [page]))
    is_off_subject = bool(subjects) and not any(_is_about(page, cuts, each) for each in subjects)
    language = language_of(plain(markdown[:_LANGUAGE_SAMPLE_CHARS]))
    title = terms(page.title)
    found: list[Candidate] = []
    for cut in cuts:
        if not within[0] <= cut.passage.start < within[1]:
            continue
        heading = cut.passage.heading or ""
        before = (found[-1].passage.heading or "") if found else None
        candidate = Candidate(
            page,
            cut.passage,
            cut.terms + title,
            cut.is_weak,
            is_own_site,
            is_off_subject,
            language,
            opens_section=heading != before,
        )
        if found and (heading == before or heading.startswith(f"{before} > ")):
            found[-1].sequel = candidate
        found.append(candidate)
    return found


def _parent(candidate: Candidate) -> tuple[str, str]:
    return candidate.page.url, (candidate.passage.heading or "").rpartition(" > ")[0]


def _match_titles(candidates: Sequence[Candidate], titles: TitleMatcher) -> None:
    for each in candidates:
        each.is_named = titles.names_entry(each.passage.heading or "")
        if each.opens_section:
            each.title_likeness = titles.likeness(each.passage.heading or "")
    parents = {_parent(each) for each in candidates if each.is_named}
    for each in candidates if parents else ():
        each.is_rival = not each.is_named and _parent(each) in parents


def _score(candidates: Sequence[Candidate], wanted: Sequence[str], language: str) -> None:
    scores = bm25(wanted, [candidate.terms for candidate in candidates])
    for number, candidate in enumerate(candidates):
        scores[number] *= 1 + candidate.title_likeness**2
        if candidate.is_named:
            scores[number] *= _NAMED
        if candidate.is_weak:
            scores[number] *= _WEAK
        if candidate.is_off_subject:
            scores[number] *= _OFF_SUBJECT
        if candidate.language != language:
            scores[number] *= _OTHER_LANGUAGE
    for number, candidate in enumerate(candidates):
        beside = (n for n in (number - 1, number + 1) if 0 <= n < len(candidates))
        neighbours = [scores[n] for n in beside if candidates[n].page is candidate.page]
        candidate.keywords = scores[number] + _NEIGHBOUR_SHARE * max(neighbours, default=0.0)
    best = max((candidate.keywords for candidate in candidates), default=0.0) or 1.0
    for candidate in candidates:
        candidate.keywords /= best


def _best(candidates: Sequence[Candidate], size: int, leads: Collection[Place]) -> list[Candidate]:
    """Return the first `size` by keywords and all `leads`; of copies of a text, only one."""
    best: dict[tuple[str | None, str], Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: -each.keywords):
        page, passage = candidate.page, candidate.passage
        if len(best) < size or (page.url, passage.start) in leads:
            # "Default: off" is another fact under another heading.
            entry = passage.heading and passage.heading.rpartition(" > ")[2]
            best.setdefault((entry, plain(page.markdown[passage.start : passage.end])), candidate)
    return list(best.values())


def shortlist(
    question: str, pages: Sequence[Page], size: int, within: Span, leads: Collection[Place]
) -> Shortlist:
    wanted = query_terms(question)
    subjects = subjects_of(wanted, pages)
    candidates = [each for page in pages for each in _candidates(page, subjects, within)]
    # A manual seldom repeats its product's name, so that word says nothing about a passage.
    telling = [term for term in wanted if term not in subjects] or wanted
    _match_titles(candidates, TitleMatcher.of(question, telling))
    _score(candidates, telling, language_of(question))
    keep = set(wanted)
    holders = Counter(term for each in candidates for term in keep.intersection(each.terms))
    keywords = Bm25({term: holders[term] for term in telling}, len(candidates))
    return Shortlist(_best(candidates, size, leads), keywords)
