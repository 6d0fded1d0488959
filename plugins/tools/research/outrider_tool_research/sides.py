"""The passages about each side of a comparison, and those that set the sides against each other."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

import anyio

from outrider import Host, Page
from outrider_lib_answers import quote_text
from outrider_lib_answers.markdown import lines_of
from outrider_lib_core.evidence import Ranked, Ranking, passages, plain, query_terms, rank, terms

from .comparison import Comparison, subject_of

_SAMPLE_CHARS = 100_000
# A page is about a side that it mentions this many times as often as any other.
_DOMINANCE = 4
_CONTRAST_DEPTH = 6
# Anything shorter is a signature or a caption.
_PARAGRAPH_CHARS, _SUMMARY_WORDS = 120, 6


def _sides_of(pages: Sequence[Page], comparison: Comparison) -> dict[str, str | None]:
    """Return by its address the side that each page is about, for the pages in the context."""
    texts = ((page, f"{page.url} {page.title} {page.markdown}") for page in pages)
    return {
        page.url: _side_of(page, comparison)
        for page, text in texts
        if comparison.is_in_context(text)
    }


def _side_of(page: Page, comparison: Comparison) -> str | None:
    """Return the one side that a page is about, if there is one."""
    if named := comparison.named_in(page.title) or comparison.named_in(unquote(page.url)):
        return named[0] if len(named) == 1 else None
    text = plain(page.markdown[:_SAMPLE_CHARS])
    counts = sorted((comparison.mentions(side, text), side) for side in comparison.sides)
    (second, _), (most, side) = counts[-2:]
    return side if most >= _DOMINANCE * max(second, 0.5) else None


def _headed_by(item: Ranked, comparison: Comparison) -> list[str]:
    """Return the sides in the nearest heading that names any."""
    for title in reversed([item.page.title, *(item.passage.heading or "").split(" > ")]):
        if named := comparison.named_in(title):
            return named
    return []


def _about(side: str, ranking: Ranking, comparison: Comparison, own: set[str]) -> list[Ranked]:
    """`own` are the addresses of the pages about the side."""
    headed, found = [], []
    for item in ranking.items:
        headings, named = _headed_by(item, comparison), comparison.named_in(quote_text(item))
        if headings == [side]:
            headed.append(item)
            found.append(item)
        elif headings and side not in headings:
            continue
        elif side in named or (not named and comparison.aspect and item.page.url in own):
            found.append(item)
    # To say what a thing is, its own section beats any mention elsewhere.
    if headed and not comparison.aspect:
        return headed
    return found if ranking.answers else []


def _has_prose(item: Ranked) -> bool:
    """Say whether a passage has a paragraph's worth of sentences besides its code."""
    text = plain("\n".join(line for line, is_code in lines_of(item.excerpt) if not is_code))
    is_prose = len(text) >= _PARAGRAPH_CHARS and re.search(r"\w(?:\.\s|\.$|。)", text)
    return bool(is_prose) and item.passage.kind in ("text", "code")


def _introduction(side: str, comparison: Comparison, pages: Sequence[Page]) -> list[Ranked]:
    """Return the opening of the page or section that bears the side's name and little else.

    That is its first paragraph, after a line that sums the side up if there is one.
    """
    sections: dict[str, list[Ranked]] = {}
    for page in pages:
        for passage in passages(page.markdown):
            for title in {page.title, *(passage.heading or "").split(" > ")}:
                sections.setdefault(title, []).append(Ranked(page, passage, 0))
    own = set(terms(comparison.query_for(side)))
    for title in comparison.closest_titles(side, sorted(sections))[:1]:
        if len({term for term in terms(subject_of(title)) if not term.isdigit()} - own) > 1:
            break
        summary: list[Ranked] = []
        for item in sections[title]:
            if _has_prose(item):
                return [*summary[:1], item]
            text = quote_text(item)
            is_line = item.passage.kind == "text" and len(text.split()) >= _SUMMARY_WORDS
            if is_line and comparison.mentions(side, text):
                summary.append(item)
    return []


async def rank_sides(
    host: Host, comparison: Comparison, pages: Sequence[Page]
) -> dict[str, Ranking]:
    """Rank for each side the pages that are not about another, and keep what is about it."""
    subjects = await anyio.to_thread.run_sync(_sides_of, pages, comparison)
    pages = [page for page in pages if page.url in subjects]
    sides = {}
    for side in comparison.sides:
        own = {url for url, subject in subjects.items() if subject == side}
        eligible = [page for page in pages if subjects[page.url] in (side, None)]
        ranking = await rank(host, comparison.question_for(side), eligible)
        items = _about(side, ranking, comparison, own)
        if not comparison.aspect:
            opening = await anyio.to_thread.run_sync(_introduction, side, comparison, eligible)
            score = items[0].score if items else 0
            items = [*(replace(item, score=score) for item in opening), *items]
        sides[side] = replace(ranking, items=items)
    return sides


def own_pages(comparison: Comparison, titles: dict[str, str]) -> list[list[str]]:
    """Return for each side the listed page that is named after it, unless an aspect is asked."""
    if comparison.aspect:
        return []
    urls = {title: url for url, title in reversed(titles.items())}
    return [
        [urls[title] for title in comparison.closest_titles(side, titles.values())[:1]]
        for side in comparison.sides
    ]


def contrasts(comparison: Comparison, ranking: Ranking) -> list[Ranked]:
    """Return those of the best passages that speak of more than one side."""
    if not ranking.answers:
        return []
    aspect = set(query_terms(comparison.aspect))
    found = []
    for item in ranking.items[:_CONTRAST_DEPTH]:
        named = comparison.named_in_full(item.with_context)
        is_on_aspect = not aspect or aspect.intersection(terms(item.with_context))
        if len(named) > 1 and is_on_aspect:
            found.append(item)
    return found
