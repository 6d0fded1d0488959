"""What an index is given of a page."""

from collections.abc import Iterable

from outrider import IndexedPassage, Page

from ..evidence import Passage, passages, terms, with_context

LAYOUT = "2"
"""Raise it when passages or terms come out differently: every index is then rebuilt."""


def passage_texts(page: Page) -> list[tuple[Passage, str]]:
    """Return each passage with the text that stands for it. Every page has at least one."""
    found = passages(page.markdown) or [Passage(0, 0)]
    return [(passage, with_context(page, passage)) for passage in found]


def indexed_passages(pages: Iterable[tuple[int, Page]]) -> list[IndexedPassage]:
    return [
        IndexedPassage(key, passage.start, passage.end, terms(text))
        for key, page in pages
        for passage, text in passage_texts(page)
    ]
