"""The passages about each side of a comparison, and those that set the sides against each other."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

import anyio

from outrider import Host, Page
from outrider_lib_answers import quote_text
from outrider_lib_core.evidence import Ranked, Ranking, plain, rank

from .comparison import Comparison

_SAMPLE_CHARS = 100_000
# A page is about a side that it mentions this many times as often as any other.
_DOMINANCE = 4
_CONTRAST_DEPTH = 6


def _subject_of(page: Page, comparison: Comparison) -> str | None:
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


async def rank_sides(
    host: Host, comparison: Comparison, pages: Sequence[Page]
) -> dict[str, Ranking]:
    """Rank for each side the pages that are not about another, and keep what is about it."""
    subjects = await anyio.to_thread.run_sync(
        lambda: {page.url: _subject_of(page, comparison) for page in pages}
    )
    sides = {}
    for side in comparison.sides:
        own = {url for url, subject in subjects.items() if subject == side}
        eligible = [page for page in pages if subjects[page.url] in (side, None)]
        ranking = await rank(host, comparison.question_for(side), eligible)
        sides[side] = replace(ranking, items=_about(side, ranking, comparison, own))
    return sides


def contrasts(comparison: Comparison, ranking: Ranking) -> list[Ranked]:
    """Return those of the best passages that speak of more than one side."""
    if not ranking.answers:
        return []
    return [
        item
        for item in ranking.items[:_CONTRAST_DEPTH]
        if len({*comparison.named_in(quote_text(item)), *_headed_by(item, comparison)}) > 1
    ]
