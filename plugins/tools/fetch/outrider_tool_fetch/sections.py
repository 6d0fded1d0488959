"""Find a section by its heading, and list a page's headings."""

import re
from difflib import SequenceMatcher

from outrider import Json
from outrider_lib_core.evidence import headings, terms

_NUMBERING = re.compile(r"^(?:(?:chapter|section|part) )?[\dA-Z]{1,3}(?:\.\d+)*\.? +", re.I)
_NEAR = 0.85


def _closeness(wanted: str, heading: str) -> int:
    """Return how well a heading matches, from 0 (not at all) to 4 (to the letter)."""
    if wanted.casefold() == " ".join(heading.casefold().split()):
        return 4
    words, title = terms(wanted), terms(heading)
    if not words:
        return 0
    if words in (title, terms(_NUMBERING.sub("", heading))):
        return 3
    if set(words) <= set(title):
        return 2
    same_numbers = re.findall(r"\d+", wanted) in ([], re.findall(r"\d+", heading))
    spelling = SequenceMatcher(
        None, wanted.casefold(), _NUMBERING.sub("", heading).casefold()[:200]
    )
    return int(same_numbers and spelling.quick_ratio() >= _NEAR and spelling.ratio() >= _NEAR)


def find_section(markdown: str, wanted: str, index: int) -> tuple[int, int] | None:
    """Return the span of the `index`th best match, subsections included."""
    found = headings(markdown)
    wanted = " ".join(wanted.lstrip("# ").split())[:200]
    scores = [_closeness(wanted, heading.text) for heading in found]
    matches = sorted((i for i, score in enumerate(scores) if score), key=lambda i: -scores[i])
    if index >= len(matches):
        return None
    first = found[matches[index]]
    later = (h.start for h in found[matches[index] + 1 :] if h.level <= first.level)
    return first.start, len(markdown[: next(later, len(markdown))].rstrip())


def outline(markdown: str, offset: int, most: int) -> list[Json]:
    """List at most `most` headings, leaving out the deepest levels first."""
    found = headings(markdown)
    while len(found) > most:
        deepest = max(heading.level for heading in found)
        higher = [heading for heading in found if heading.level < deepest]
        found = higher if len(higher) > 1 else found[:most]
    return [{"level": h.level, "heading": h.text[:80], "offset": offset + h.start} for h in found]
