"""The arguments of `verify`."""

from dataclasses import dataclass

from outrider import Json, invalid
from outrider_lib_core.evidence import CitationId, parse_citation_id

_SOURCES = ("url", "content_hash", "citation_id")


@dataclass(frozen=True)
class Check:
    quote: str
    url: str
    hash_prefix: str
    near: int
    """Where the citation says that the quote starts."""
    end: int | None

    @classmethod
    def of(cls, check: Json, shared: Json) -> "Check":
        """A check that names no page takes the one that `shared` names."""
        source = check if any(map(check.get, _SOURCES)) else shared
        if not any(map(source.get, _SOURCES)):
            raise invalid("Each quote needs a url, a content_hash or a citation_id.")
        cited = parse_citation_id(source.get("citation_id", "")) or CitationId("", 0, None)
        return cls(
            quote=check["quote"],
            url=source.get("url", ""),
            hash_prefix=source.get("content_hash") or cited.hash_prefix,
            near=cited.start,
            end=cited.end,
        )


@dataclass(frozen=True)
class VerifyRequest:
    checks: list[Check]
    single: bool
    """One `quote` was given, so the reply is one finding and not a list."""
    live: bool
    use_auth: bool

    @classmethod
    def of(cls, arguments: Json) -> "VerifyRequest":
        single = "checks" not in arguments
        if ("quote" in arguments) != single:
            raise invalid("Give either quote or checks.")
        return cls(
            checks=[Check.of(check, arguments) for check in arguments.get("checks", [arguments])],
            single=single,
            live=arguments.get("live", False),
            use_auth=arguments.get("use_auth", False),
        )
