"""The arguments of `crawl`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from outrider import Json, clean_url, invalid, split_credentials

_UNLIMITED = 10**12
_PAGE_ARGUMENTS = ("include_full_markdown", "max_total_chars", "citation_format")


@dataclass(frozen=True)
class CrawlRequest:
    seed: str
    strategy: Literal["bfs", "dfs", "sitemap", "map"]
    max_depth: int
    max_pages: int
    include_patterns: Sequence[str]
    exclude_patterns: Sequence[str]
    extract_links: bool
    use_auth: bool
    force_refresh: bool
    lists_pages: bool
    include_full_markdown: bool
    max_total_chars: int
    max_tokens_out: int
    citation_format: str | None
    sitemap: Literal["include", "skip", "only"] | None = None
    stay_under: bool = False
    match_path: bool = False
    ignore_query: bool = False
    delay_seconds: float = 0.0
    max_seconds: float = math.inf
    fetch_arguments: Json | None = None
    url_words: Sequence[str] = ()
    max_matches: int = _UNLIMITED

    @property
    def reads_listings(self) -> bool:
        return self.sitemap != "skip" if self.sitemap else self.strategy in ("sitemap", "map")

    @property
    def follows_links(self) -> bool:
        return self.sitemap != "only" if self.sitemap else self.strategy != "sitemap"

    @classmethod
    def parse(cls, arguments: Json) -> Self:
        seed, credentials = split_credentials(clean_url(arguments["url"]))
        if credentials:
            hint = "Use `outrider login` and use_auth."
            raise invalid("A crawl takes no password in its address.", hint)
        is_map = arguments["strategy"] == "map"
        asks_for_pages = any(name in arguments for name in _PAGE_ARGUMENTS)
        return cls(
            seed=seed,
            strategy=arguments["strategy"],
            max_depth=arguments.get("max_depth", 3 if is_map else 2),
            max_pages=arguments.get("max_pages", 200 if is_map else 20),
            include_patterns=tuple(arguments.get("include_patterns", ())),
            exclude_patterns=tuple(arguments.get("exclude_patterns", ())),
            extract_links=arguments.get("extract_links", False),
            use_auth=arguments.get("use_auth", False),
            force_refresh=arguments.get("force_refresh", False),
            lists_pages=arguments["detail"] == "full" or asks_for_pages,
            include_full_markdown=arguments.get("include_full_markdown", True),
            max_total_chars=arguments.get("max_total_chars", _UNLIMITED),
            max_tokens_out=arguments.get("max_tokens_out", _UNLIMITED),
            citation_format=arguments.get("citation_format"),
            sitemap=arguments.get("sitemap"),
            stay_under=arguments.get("stay_under", False),
            match_path=arguments.get("match_path", False),
            ignore_query=arguments.get("ignore_query", False),
            delay_seconds=arguments.get("delay_seconds", 0.0),
            max_seconds=arguments.get("max_seconds", math.inf),
            fetch_arguments=arguments.get("fetch_arguments"),
            url_words=tuple(word.casefold() for word in arguments.get("url_words", ())),
            max_matches=arguments.get("max_matches", _UNLIMITED),
        )
