"""Follow the evidence: the names that it brings up, and the pages that those lead to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from outrider import Host, Page
from outrider_lib_answers import quote_text
from outrider_lib_core.evidence import (
    Ranked,
    Ranking,
    names_in,
    query_terms,
    rank,
    telling_words,
    terms,
)

from .claims import closest_sentences
from .comparison import subject_of

_LEADING = 2
_STEP_SHORTLIST = 8
_DATE = re.compile(r"(?:Jan|Febr)uary.*|(?:March|April|May|June|July|August|\w+[mo]ber)[ \d]*")


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _is_mentioned(title: str, text: str) -> bool:
    subject = _phrase(subject_of(title))
    return len(subject) > 5 and subject in _phrase(text)


def unanswered(question: str, items: Sequence[Ranked]) -> str:
    """Return the question's words that the passages do not hold."""
    held = {term for item in items for term in terms(item.with_context)}
    return " ".join(word for word in telling_words(question) if not held.issuperset(terms(word)))


def _is_lead(name: str, item: Ranked, known: set[str]) -> bool:
    """A date, the page's own subject and a sentence's first word lead nowhere."""
    words = set(query_terms(name))
    is_own_subject = 2 * len(words & set(terms(item.page.title))) > len(words)
    opens_sentence = " " not in name and re.search(
        rf"(?:^|[.:!?] ){re.escape(name)}", quote_text(item)
    )
    return not (words <= known or is_own_subject or opens_sentence or _DATE.fullmatch(name))


def leads(question: str, items: Sequence[Ranked], count: int, asked: Sequence[str]) -> list[str]:
    """Return queries for the names in the best passages, each with what is still open."""
    known, rest = set(terms(question)), " ".join(unanswered(question, items[:1]).split()[:4])
    names = [
        name
        for item in closest_sentences(question, items[:_LEADING])
        for name in names_in(quote_text(item))
        if _is_lead(name, item, known)
    ]
    ordered = sorted(dict.fromkeys(names), key=lambda name: " " not in name)
    return [query for name in ordered if (query := f"{name} {rest}".strip()) not in asked][:count]


def mentioned(titles: dict[str, str], texts: str) -> list[str]:
    """Return the listed pages that are about something that the texts name."""
    return [url for url, title in titles.items() if _is_mentioned(title, texts)]


def _pages_named_by(leader: Ranked, pages: Sequence[Page], question: str) -> list[Page]:
    """Return the other pages whose subject the passage names, by the whole title or its start."""
    known, text = set(terms(question)), quote_text(leader)
    starts = tuple(
        _phrase(name) for name in names_in(text) if " " in name and _is_lead(name, leader, known)
    )
    return [
        page
        for page in pages
        if page is not leader.page
        and not _is_mentioned(page.title, question)
        and (_is_mentioned(page.title, text) or _phrase(page.title).startswith(starts))
    ]


def _naming(leader: Ranked, items: Sequence[Ranked], rest: str) -> list[Ranked]:
    """Return the passages of other pages that name the leader's subject and hold an open word."""
    wanted = set(query_terms(rest))
    return [
        item
        for item in items
        if item.page is not leader.page
        and _is_mentioned(leader.page.title, quote_text(item))
        and wanted.intersection(terms(item.with_context))
    ]


async def with_second_step(
    host: Host, question: str, ranking: Ranking, pages: Sequence[Page]
) -> Ranking:
    """Where a leading passage leaves part of the question open, let the pages it names come next.

    Such a page need share no word with the question but the open ones, so it ranks low by itself.
    """
    items: list[Ranked] = []
    note = ranking.note
    for leader in ranking.items[:_LEADING]:
        items.append(leader)
        if rest := unanswered(question, [leader]):
            named = _pages_named_by(leader, pages, question)
            step = await rank(host, rest, named, _STEP_SHORTLIST)
            note = note or step.note
            others = [item for item in step.items if item.page is not step.items[0].page]
            linked = [*step.items[:1], *_naming(leader, ranking.items, rest)[:1], *others[:1]]
            items += [replace(item, score=leader.score) for item in linked]
    return replace(ranking, items=[*items, *ranking.items[_LEADING:]], note=note)
