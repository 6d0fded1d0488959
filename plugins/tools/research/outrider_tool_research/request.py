"""The arguments of `research`."""

from dataclasses import dataclass

from outrider import Json, invalid
from outrider_lib_core.pages import Domains


@dataclass(frozen=True)
class ResearchRequest:
    question: str
    depth: str
    max_sources: int | None
    domains: Domains
    schema: Json | None
    stream: bool
    force_refresh: bool
    include_full_markdown: bool
    citation_format: str | None

    @classmethod
    def of(cls, arguments: Json) -> "ResearchRequest":
        question = " ".join(arguments["question"].split())
        if not question:
            raise invalid("The question is empty.")
        return cls(
            question=question,
            depth=arguments["depth"],
            max_sources=arguments.get("max_sources"),
            domains=Domains.of(arguments),
            schema=arguments.get("schema"),
            stream=arguments.get("stream", True),
            force_refresh=arguments.get("force_refresh", False),
            include_full_markdown=arguments.get("include_full_markdown", False),
            citation_format=arguments.get("citation_format"),
        )
