"""How much a crawl wants an address, given its seed. Pure functions of plain values."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from .editions import is_other_version, language_of, same_language
from .lists import is_view, query_of

_FILE = re.compile(r"\.(?:[a-z]{2,5}|php\d)$|^index$", re.I)
_USUAL_LANGUAGE = "en"
# Folders of pages that only list the site's other pages again.
_REGROUPINGS = frozenset(("tag", "tags", "tagged", "label", "author", "authors"))


class Priority(NamedTuple):
    """The lowest goes first. The default is that of the seed's own folder."""

    is_view: bool = False
    is_outside: bool = False
    is_other_edition: bool = False
    distance: int = 0
    """How many folders up from the seed's the address branches off."""


BEST = Priority()


def segments_of(url: str) -> list[str]:
    """A route such as `#/install` continues the path."""
    parts = urlsplit(url)
    route = parts.fragment.lstrip("!").partition("?")[0]
    return [segment for segment in f"{parts.path}/{route}".split("/") if segment]


@dataclass(frozen=True)
class Focus:
    """The part of a site that the seed stands for."""

    folder: tuple[str, ...] = ()
    language: str = _USUAL_LANGUAGE

    @classmethod
    def of(cls, seed: str, declared_language: str = "") -> Self:
        segments = segments_of(seed)
        language = language_of(segments, query_of(seed))
        # `/docs` may be a folder. If it is a page, its siblings are the next nearest.
        if segments and _FILE.search(segments[-1]) and not urlsplit(seed).path.endswith("/"):
            segments.pop()
        declared = re.split("[-_]", declared_language.lower())[0]
        return cls(tuple(segments), language or declared or _USUAL_LANGUAGE)


def priority(focus: Focus, url: str, view_keys: Container[str] = ()) -> Priority:
    segments = segments_of(url)
    pairs = zip(focus.folder, segments, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    language = language_of(segments, query_of(url))
    is_translation = bool(language) and not same_language(language, focus.language)
    return Priority(
        is_view=is_view(url, view_keys) or not _REGROUPINGS.isdisjoint(segments[shared:-1]),
        is_outside=shared < len(focus.folder),
        is_other_edition=is_translation or is_other_version(focus.folder, segments, shared),
        distance=len(focus.folder) - shared,
    )


def sitemap_priority(focus: Focus, url: str) -> tuple[bool, int]:
    """A sitemap whose address has the words of the seed's folder is read before the others."""
    words = re.split(r"[\W_]+", urlsplit(url).path.lower())
    named = sum(segment.lower() in words for segment in focus.folder)
    return priority(focus, url).is_other_edition, -named
