"""The caller's arguments, read once: what to ask, and which results may stay."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from outrider import Json, OutriderError, Query, clean_url, invalid
from outrider_lib_core.evidence import plain
from outrider_lib_core.pages import Domains, page_key

_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_OPERATOR = re.compile(r"(?<!\S)(-?)site:(\S+)", re.I)
_QUOTED = re.compile(r'["“„]([^"“”]+)["”“]')
_MAX_SITES_TO_SEND = 5


def _date(arguments: Json, name: str) -> date | None:
    try:
        return date.fromisoformat(arguments[name].strip()[:10]) if arguments.get(name) else None
    except ValueError:
        raise invalid(f"{name} is not a date.", "Write it as YYYY-MM-DD.") from None


def _code(arguments: Json, name: str, example: str) -> str | None:
    """`en-GB` gives `en` as a language and `GB` as a country."""
    if not (text := arguments.get(name, "").strip()):
        return None
    if not (found := re.fullmatch(r"([a-z]{2})(?:[-_]([a-z]{2,4}))?", text, re.I)):
        raise invalid(f"{name} must be a two-letter code.", f"Such as {example!r}.")
    if name == "language":
        return found[1].lower()
    return (found[2] or found[1]).upper().replace("UK", "GB")


def _squeezed(text: str) -> str:
    spaced = re.sub(r"([\u0e00-\u0e7f\u3040-\u9fff])", r" \1 ", text.casefold())
    return " {} ".format(" ".join(re.findall(r"\w+[+#]*", spaced)))


@dataclass(frozen=True)
class OutputOptions:
    answer_format: str | None
    citation_format: str | None
    max_highlights: int | None
    quotes_per_result: int | None
    include_full_markdown: bool
    include_favicon: bool
    include_images: bool
    include_engine_outcomes: bool
    max_page_chars: int
    max_total_chars: int
    lean: bool
    budget: int | None

    @classmethod
    def of(cls, arguments: Json) -> "OutputOptions":
        page_chars = arguments["content_max_chars"]
        return cls(
            answer_format=arguments.get("format"),
            citation_format=arguments.get("citation_format"),
            max_highlights=arguments.get("max_highlights"),
            quotes_per_result=arguments.get("quotes_per_result"),
            include_full_markdown=arguments.get("include_full_markdown", False),
            include_favicon=arguments.get("include_favicon", False),
            include_images=arguments.get("include_images", False),
            include_engine_outcomes=arguments.get("include_engine_outcomes", False),
            max_page_chars=min(page_chars, arguments.get("max_content_chars") or page_chars),
            max_total_chars=arguments["max_total_chars"],
            lean=arguments["detail"] == "lean",
            budget=arguments.get("max_tokens_out"),
        )


@dataclass(frozen=True)
class SearchRequest:
    questions: list[str]
    """The queries without operators, as passages are ranked against them."""

    queries: list[Query]
    domains: Domains
    seen: frozenset[str]
    phrases: list[list[str]]
    """A page must hold all the phrases of one query."""

    needs_date: bool
    context: str

    first_query: str
    """As it was typed."""
    category: str | None
    depth: str
    max_results: int
    engines: list[str]
    stored_only: bool
    stealth: bool
    force_refresh: bool
    include_content: bool
    max_fetches: int | None
    output: OutputOptions

    @classmethod
    def of(cls, arguments: Json) -> "SearchRequest":
        texts = list(
            dict.fromkeys(" ".join(text.split()) for text in arguments["query"] if text.strip())
        )
        if not texts:
            raise invalid("The query is empty.", "Say what to search for.")
        since, until = _date(arguments, "from_date"), _date(arguments, "to_date")
        needs_date = bool(since or until) and not arguments.get("keep_undated")
        if since and until and since > until:
            raise invalid("from_date is after to_date.")
        if period := arguments.get("time_range"):
            since = max(since or date.min, date.today() - timedelta(_DAYS[period]))
        domains = Domains.of(arguments)
        questions = [" ".join(_OPERATOR.sub("", text).split()) or text for text in texts]
        phrases = (
            [_QUOTED.findall(q) or [q] for q in questions] if arguments.get("exact_match") else []
        )
        if phrases:
            texts = [t if _QUOTED.search(t) or _OPERATOR.search(t) else f'"{t}"' for t in texts]
        queries = [
            Query(
                text,
                20 if arguments["max_results"] > 10 or arguments["search_depth"] == "deep" else 10,
                arguments.get("category", "general"),
                _code(arguments, "language", "en"),
                _code(arguments, "country", "US"),
                since,
                until,
                domains.include if len(domains.include) <= _MAX_SITES_TO_SEND else (),
            )
            for text in texts
        ]
        if len(texts) == 1 and (typed := _OPERATOR.findall(texts[0])):
            domains = Domains.of(
                {
                    "include_domains": domains.include
                    or [site for minus, site in typed if not minus],
                    "exclude_domains": [
                        *domains.exclude,
                        *(site for minus, site in typed if minus),
                    ],
                }
            )
        agent = arguments.get("agent_context", {})
        seen = set()
        for url in agent.get("recent_urls", ()):
            with suppress(OutriderError):
                seen.add(page_key(clean_url(url)))
        context = f"{agent.get('intent', '')} {agent.get('text', '')}".strip()[:2000]
        stored_only = arguments["search_depth"] == "ultra-fast" or arguments.get("mode") == "cache"
        if stored_only and arguments.get("force_refresh"):
            raise invalid("force_refresh goes out, which `ultra-fast` and mode `cache` forbid.")
        return cls(
            questions=questions,
            queries=queries,
            domains=domains,
            seen=frozenset(seen),
            phrases=phrases,
            needs_date=needs_date,
            context=context,
            first_query=arguments["query"][0],
            category=arguments.get("category"),
            depth=arguments["search_depth"],
            max_results=arguments["max_results"],
            engines=arguments.get("search_engines", []),
            stored_only=stored_only,
            stealth=arguments.get("mode") == "stealth",
            force_refresh=arguments.get("force_refresh", False),
            include_content=arguments.get("include_content", True),
            max_fetches=arguments.get("max_fetches"),
            output=OutputOptions.of(arguments),
        )

    @property
    def needs_pages(self) -> bool:
        """Only its page may tell whether a result passes."""
        return bool(self.phrases or self.queries[0].dates)

    def admits_url(self, url: str) -> bool:
        return self.domains.admits(url) and page_key(url) not in self.seen

    def admits_date(self, published: date | None) -> bool:
        dates = self.queries[0].dates
        return dates[0] <= published <= dates[1] if dates and published else not self.needs_date

    def admits_text(self, *texts: str) -> bool:
        if not self.phrases:
            return True
        whole = "|".join(_squeezed(plain(text)) for text in texts)
        return any(all(_squeezed(phrase) in whole for phrase in query) for query in self.phrases)
