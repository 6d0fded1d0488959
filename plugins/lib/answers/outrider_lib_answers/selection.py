"""Choose the passages to quote, and put them in order. The ranking says which are best."""

import re
from collections.abc import Iterable, Sequence

from outrider_lib_core.evidence import Ranked, joined_quote, plain, terms

# Passages that score far below the best one only cost tokens.
_SHARE_OF_BEST = 0.4
_SHINGLE = 3
_REPEATED = 0.8
_NUMBERED = re.compile(r"\s*\d+[.)] ")


def quote_text(item: Ranked) -> str:
    """Return the words of an excerpt, on one line."""
    return " ".join(plain(item.excerpt).split())


def _shingles(words: Sequence[str]) -> set[tuple[str, ...]]:
    last = max(len(words) - _SHINGLE, 0)
    return {tuple(words[start : start + _SHINGLE]) for start in range(last + 1)}


def _overlaps(one: Ranked, other: Ranked) -> bool:
    return (
        one.page.url == other.page.url
        and one.passage.start < other.passage.end
        and other.passage.start < one.passage.end
    )


def is_repeat(item: Ranked, quoted: Iterable[Ranked]) -> bool:
    """Say whether a quote already holds the passage, or its wording with the same figures."""
    words = terms(quote_text(item))
    shingles, figures = _shingles(words), {word for word in words if word.isdigit()}
    for other in quoted:
        if _overlaps(item, other):
            return True
        theirs = terms(quote_text(other))
        shared = len(shingles & _shingles(theirs))
        if shared >= _REPEATED * len(shingles) and figures.issubset(theirs):
            return True
    return False


def select(
    items: Iterable[Ranked],
    most: int,
    chars: int,
    quoted: Sequence[Ranked] = (),
    share: float = _SHARE_OF_BEST,
) -> list[Ranked]:
    """Return the first passages that say something new, until they hold `chars` characters.

    Each has at least `share` of the first one's score, and repeats none of `quoted`.
    """
    readable = [item for item in items if item.passage.kind != "menu"]
    chosen: list[Ranked] = []
    for item in readable:
        if len(chosen) >= most or chars <= 0:
            break
        is_close = item.score >= readable[0].score * share
        if is_close and not is_repeat(item, [*quoted, *chosen]):
            chosen.append(item)
            chars -= len(quote_text(item))
    return chosen


def _is_step(item: Ranked) -> bool:
    return item.passage.kind == "code" or bool(_NUMBERED.match(item.excerpt))


def _same_section(one: Ranked, other: Ranked) -> bool:
    return one.page.url == other.page.url and one.passage.heading == other.passage.heading


def in_reading_order(items: Sequence[Ranked]) -> list[Ranked]:
    """Keep the order, but a section's steps come as on the page, where the best of them stood.

    A passage that then continues the one before it joins that one.
    """
    groups: list[list[Ranked]] = []
    for item in items:
        for group in groups:
            if _is_step(item) and _is_step(group[0]) and _same_section(item, group[0]):
                group.append(item)
                break
        else:
            groups.append([item])
    ordered: list[Ranked] = []
    for group in groups:
        for item in sorted(group, key=lambda step: step.passage.start):
            if ordered and (joined := joined_quote(ordered[-1], item)):
                ordered[-1] = joined
            else:
                ordered.append(item)
    return ordered
