"""A rating and its count of reviews, which shops show side by side."""

import re

from selectolax.lexbor import LexborNode

from .source import text_of

WIDGETS = ':is([class*="rating" i], [class*="stars" i])'
_LABELS = ("aria-label", "title", "alt")
_SCORE = re.compile(
    r"(?:\brat(?:ed|ing):? |(?<![\d.,])(?=\d\d?(?:[.,]\d+)? ?(?:out of \d|/ ?\d|stars?\b)))"
    r"(\d\d?(?:[.,]\d+)?)(?!\d)",
    re.I,
)
_NUMBER = r"\d(?:[\d.,]{0,12}\d)?k?"
_COUNT = re.compile(
    rf"\( ?({_NUMBER}) ?\)|(?<![\d.,])({_NUMBER}) (?:customer )?(?:reviews?|ratings?|votes?)\b",
    re.I,
)
_IS_FRACTIONAL = re.compile(r"\d[.,]\d\d?")
_MAX_CHARS = 100


def _count(text: str) -> re.Match[str] | None:
    counts = (found for found in _COUNT.finditer(text) if not _IS_FRACTIONAL.fullmatch(_of(found)))
    return next(counts, None)


def _of(found: re.Match[str]) -> str:
    return found[1] or found[2]


def rating_in(widget: LexborNode) -> str | None:
    """Stars are often a picture, whose score is only in its label."""
    text = text_of(widget)
    if count := _count(text):
        text = (text[: count.start()] + text[count.end() :]).strip("() ")
    if re.search(r"\d", text):
        return text
    labels = [node.attrs.sget(name) for node in widget.css("*") for name in _LABELS]
    scores = {found[1] for label in labels if (found := _SCORE.search(label))}
    # Several labels are the buttons of a form, one for each star.
    return scores.pop() if len(scores) == 1 else text or None


def review_count_in(widget: LexborNode) -> str | None:
    text = text_of(widget)
    count = _count(text) if len(text) <= _MAX_CHARS else None
    return _of(count) if count else None
