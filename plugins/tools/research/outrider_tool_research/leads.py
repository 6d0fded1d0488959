"""Follow the evidence: the names that it brings up, and the pages that those lead to."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from outrider import Host, Page
from outrider_lib_answers.selection import logit, quote_text
from outrider_lib_core.evidence import (
    Ranked,
    Ranking,
    names_in,
    query_terms,
    rank,
    rerank,
    telling_words,
    terms,
)

_SHORTLIST = 32
_LEADING = 2
_NAMED_BONUS, _LINKED_BONUS = 1.0, 1.5
_CHAINS = 10
# The two passages that add most stay within these distances of the one that names their page.
_CLOSE_BEHIND = (0.5, 1.5)
_DATE = re.compile(r"(?:Jan|Febr)uary.*|(?:March|April|May|June|July|August|\w+[mo]ber)[ \d]*")


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _is_mentioned(title: str, text: str) -> bool:
    """A title counts without its site or qualifier: "Mercury (planet) - Wikipedia"."""
    subject = _phrase(re.split(r" \(| [-–—|] |, ", title)[0])
    return len(subject) > 5 and subject in _phrase(text)


def unanswered(question: str, items: Sequence[Ranked]) -> str:
    """Return the question's words that the passages do not hold."""
    held = {term for item in items for term in terms(item.with_context)}
    return " ".join(word for word in telling_words(question) if not held.issuperset(terms(word)))


def _is_lead(name: str, item: Ranked, known: set[str]) -> bool:
    """A date, the page's own subject and a sentence's first word lead nowhere."""
    words = set(query_terms(name))
    is_own_subject = 2 * len(words & set(terms(item.page.title))) > len(words)
    opens_sentence = " " not in name and quote_text(item).startswith(name)
    return not (words <= known or is_own_subject or opens_sentence or _DATE.fullmatch(name))


def leads(
    question: str, sentences: Sequence[Ranked], count: int, asked: Sequence[str]
) -> list[str]:
    """Return queries for the names in the best sentences, each with what is still open."""
    known, rest = set(terms(question)), " ".join(unanswered(question, sentences[:1]).split()[:4])
    names = [
        name
        for item in sentences[:4]
        for name in names_in(quote_text(item))
        if _is_lead(name, item, known)
    ]
    ordered = sorted(dict.fromkeys(names), key=lambda name: " " not in name)
    return [query for name in ordered if (query := f"{name} {rest}".strip()) not in asked][:count]


def mentioned(titles: dict[str, str], texts: str) -> list[str]:
    """Return the listed pages that are about something that the texts name."""
    return [url for url, title in titles.items() if _is_mentioned(title, texts)]


def _pages_named_by(leader: Ranked, pages: Sequence[Page], known: set[str]) -> list[Page]:
    """Return the other pages whose subject the passage names, by the whole title or its start."""
    starts = tuple(
        _phrase(name)
        for name in names_in(quote_text(leader))
        if " " in name and _is_lead(name, leader, known)
    )
    return [
        page
        for page in pages
        if page is not leader.page
        and (_is_mentioned(page.title, leader.excerpt) or _phrase(page.title).startswith(starts))
    ]


async def rank_chains(host: Host, question: str, pages: Sequence[Page]) -> Ranking:
    """Rank passages. One that the best passage leads to is judged by what it adds to that one."""
    ranking = await rank(host, question, pages, _SHORTLIST)
    if not (ranking.by_model and ranking.items):
        return ranking
    items = {(item.page.url, item.passage): item for item in ranking.items}
    own = {key: logit(item.score) for key, item in items.items()}
    logits = {
        key: x + _NAMED_BONUS * _is_mentioned(items[key].page.title, question)
        for key, x in own.items()
    }
    known = set(terms(question))
    for first in sorted(logits, key=lambda key: -logits[key])[:_LEADING]:
        leader = items[first]
        rest = unanswered(question, [leader]) or question
        named = _pages_named_by(leader, pages, known)
        # These may share no word with the question but those that the leader left open.
        found = (await rank(host, rest, named, _CHAINS, by_model=False)).items
        naming = (
            i
            for i in ranking.items
            if i.page is not leader.page
            and (i.page in named or _is_mentioned(leader.page.title, i.excerpt))
        )
        linked = {(i.page.url, i.passage): i for i in (*islice(naming, _CHAINS), *found)}
        texts = [item.with_context for item in linked.values()]
        gains = await rerank(host, rest, texts, ranking.languages)
        ranking = replace(ranking, note=ranking.note or gains.note)
        if gains.values is None:
            return ranking
        floors = iter(_CLOSE_BEHIND)
        for gain, key in sorted(zip(gains.values, linked, strict=True), key=lambda pair: -pair[0]):
            items.setdefault(key, linked[key])
            chained = (
                (logits[first] + own.get(key, min(own.values()))) / 2 + gain / 4 + _LINKED_BONUS
            )
            if linked[key].page in named:
                chained = max(chained, logits[first] - next(floors, math.inf))
            logits[key] = max(logits.get(key, -math.inf), min(chained, logits[first] - 0.1))
    scored = [replace(item, score=1 / (1 + math.exp(-logits[key]))) for key, item in items.items()]
    return replace(ranking, items=sorted(scored, key=lambda item: -item.score))
