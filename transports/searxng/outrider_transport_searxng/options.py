"""SearXNG's parameters, read once. Those for its web pages, such as `theme`, are ignored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from outrider import Json, invalid

CATEGORIES = {
    "general": "general",
    "web": "general",
    "news": "news",
    "images": "images",
    "it": "code",
    "science": "papers",
    "scientific publications": "papers",
}
_PAGE_SIZE = 20
_LOCALE = re.compile(r"([a-z]{2})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?", re.I)
_STOCK_ENGINES = ["google", "bing", "duckduckgo"]
"""LibreChat sends these when its user has chosen none."""


def _names(text: str) -> list[str]:
    names = (name.strip().lower() for name in text.split(","))
    return list(dict.fromkeys(filter(None, names)))


def _category(text: str) -> str:
    names = _names(text) or ["general"]
    for name in names:
        if name not in CATEGORIES:
            hint = f"Use one of {', '.join(CATEGORIES)}."
            raise invalid(f"categories: {name[:40]!r} is not supported.", hint)
    if len({CATEGORIES[name] for name in names}) > 1:
        raise invalid("categories: a search covers only one.", "Send a request for each.")
    return names[0]


def _locale(text: str) -> tuple[str | None, str | None]:
    if text.lower() in ("", "all", "auto"):
        return None, None
    found = _LOCALE.fullmatch(text)
    if not found:
        raise invalid("language is not a known code.", "Use one such as en or de-AT, or all.")
    return found[1], found[2]


def _page(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise invalid("pageno must be a number from 1.")
    return int(text)


@dataclass(frozen=True)
class SearchOptions:
    query: str
    page: int
    category: str
    """As SearXNG names it."""
    language: str | None
    country: str | None
    time_range: str | None
    engines: list[str]

    @classmethod
    def parse(cls, parameters: Mapping[str, str]) -> "SearchOptions":
        given = {name: value.strip() for name, value in parameters.items() if value.strip()}
        if "q" not in given:
            raise invalid("q is missing.", "Send it in the address, or as a form's field.")
        if given.get("format", "json") != "json":
            raise invalid("format: only json is supported.")
        if given.get("safesearch", "0") not in ("0", "1"):
            hint = "Send 0 or 1. Either way, each engine filters as it does by default."
            raise invalid("safesearch: strict filtering is not supported.", hint)
        language, country = _locale(given.get("language", ""))
        engines = _names(given.get("engines", ""))
        return cls(
            query=given["q"],
            page=_page(given.get("pageno", "1")),
            category=_category(given.get("categories", "")),
            language=language,
            country=country,
            time_range=given.get("time_range"),
            engines=[] if engines == _STOCK_ENGINES else engines,
        )

    def arguments(self, engines: list[str]) -> Json:
        """No page is read: front ends load the pages themselves, and wait only seconds for us."""
        optional = {
            "language": self.language,
            "country": self.country,
            "time_range": self.time_range,
            "search_engines": engines,
        }
        return {
            "query": self.query,
            "category": CATEGORIES[self.category],
            "max_results": _PAGE_SIZE,
            "include_content": False,
            "include_engine_outcomes": True,
            "detail": "full",
        } | {name: value for name, value in optional.items() if value}
