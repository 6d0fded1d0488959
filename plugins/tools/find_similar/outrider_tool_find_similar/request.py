"""The arguments of `find_similar`."""

from dataclasses import dataclass

from outrider import Json, invalid
from outrider_lib_core.pages import Domains


@dataclass(frozen=True)
class SimilarRequest:
    url: str
    concept: str
    mode: str
    max_results: int
    include_cache: bool
    include_web: bool
    """The caller and the mode both allow it."""
    threshold: float
    domains: Domains
    include_ranking_debug: bool
    include_full_markdown: bool
    citation_format: str | None

    @classmethod
    def of(cls, arguments: Json) -> "SimilarRequest":
        mode = arguments["mode"]
        include_cache = bool(arguments.get("include_cache", arguments.get("include_cached", True)))
        include_web = arguments.get("include_web", True) and mode in ("auto", "web-expansion")
        if not (include_cache or include_web or mode == "crawl-rank"):
            raise invalid("Neither stored pages nor the web may be searched.", "Allow one of them.")
        url, concept = arguments.get("url", "").strip(), arguments.get("concept", "").strip()
        if bool(url) == bool(concept):
            raise invalid("Give either url or concept.")
        if concept and mode == "crawl-rank":
            raise invalid("Mode `crawl-rank` needs a url to start from.")
        return cls(
            url=url,
            concept=concept,
            mode=mode,
            max_results=arguments["max_results"],
            include_cache=include_cache,
            include_web=include_web,
            threshold=arguments.get("threshold", 0),
            domains=Domains.of(arguments),
            include_ranking_debug=arguments.get("include_ranking_debug", False),
            include_full_markdown=arguments.get("include_full_markdown", False),
            citation_format=arguments.get("citation_format"),
        )
