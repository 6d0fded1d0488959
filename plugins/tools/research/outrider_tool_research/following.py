"""Follow the evidence: the names that it brings up, and the pages that those lead to."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from outrider import Host, Page
from outrider_lib_answers.choosing import logit, said
from outrider_lib_evidence import (
    Ranked,
    Ranking,
    names_in,
    query_terms,
    rank,
    telling_words,
    terms,
)

_SHORTLIST = 32
_LEADING = 2
_NAMED_BONUS, _LINKED_BONUS = 1.0, 1.5
_CHAINS = 10


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _is_mentioned(page: Page, text: str) -> bool:
    """A title counts without its site or qualifier: "Mercury (planet) - Wikipedia"."""
    subject = _phrase(re.split(r" \(| [-–—|] |, ", page.title)[0])
    return len(subject) > 5 and subject in _phrase(text)


def unanswered(question: str, items: Sequence[Ranked]) -> str:
    """Return the question's words that the passages do not hold."""
    held = {term for item in items for term in terms(item.with_context)}
    return " ".join(word for word in telling_words(question) if not held.issuperset(terms(word)))


def leads(
    question: str, sentences: Sequence[Ranked], count: int, asked: Sequence[str]
) -> list[str]:
    """Return queries for the names in the best sentences, each with what is still open."""
    known, rest = set(terms(question)), " ".join(unanswered(question, sentences[:1]).split()[:4])
    names = [
        name
        for item in sentences[:4]
        for name in sorted(names_in(said(item)), key=lambda name: " " not in name)
        if not known.issuperset(query_terms(name))
        and not _is_mentioned(item.page, name)
        and (" " in name or not said(item).startswith(name))
    ]
    return [
        query for name in dict.fromkeys(names) if (query := f"{name} {rest}".strip()) not in asked
    ][:count]


def mentioned(titles: dict[str, str], texts: str) -> list[str]:
    """Return the listed pages that are about something that the texts name."""
    return [url for url, title in titles.items() if _is_mentioned(Page(url, title, "", 0), texts)]


async def rank_chains(host: Host, question: str, pages: Sequence[Page]) -> Ranking:
    """Rank passages. One that the best passage leads to is judged by what it adds to that one."""
    ranking = await rank(host, question, pages, _SHORTLIST)
    if not (ranking.by_model and host.ranker and ranking.items):
        return ranking
    logits = {
        id(item): logit(item.score) + _NAMED_BONUS * _is_mentioned(item.page, question)
        for item in ranking.items
    }
    items = sorted(ranking.items, key=lambda item: -logits[id(item)])
    for leader in items[:_LEADING]:
        rest = unanswered(question, [leader])
        others = [
            item
            for item in items
            if item.page is not leader.page and logits[id(item)] < logits[id(leader)]
        ]
        linked = [
            i
            for i in others
            if _is_mentioned(i.page, leader.excerpt) or _is_mentioned(leader.page, i.excerpt)
        ][:_CHAINS]
        added = await host.ranker.score(rest or question, [item.with_context for item in linked])
        for item, gain in zip(linked, added, strict=True):
            chained = (logits[id(leader)] + logit(item.score)) / 2 + gain / 4 + _LINKED_BONUS
            logits[id(item)] = max(logits[id(item)], min(chained, logits[id(leader)] - 0.1))
    scored = [replace(item, score=1 / (1 + math.exp(-logits[id(item)]))) for item in items]
    return replace(ranking, items=sorted(scored, key=lambda item: -item.score))
