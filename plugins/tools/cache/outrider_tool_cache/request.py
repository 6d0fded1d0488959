"""The arguments of `cache`."""

import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from outrider import Json, invalid


@dataclass(frozen=True)
class CacheRequest:
    query: str
    hybrid: bool
    url_pattern: str
    urls: frozenset[str]
    since: float | None
    limit: int
    history: str
    stats: bool
    check_changes: bool
    clear: bool
    dry_run: bool
    include_full_markdown: bool
    use_auth: bool
    lean: bool
    budget: int

    @classmethod
    def parse(cls, arguments: Json) -> Self:
        request = cls(
            query=arguments.get("query", "").strip(),
            hybrid=arguments["mode"] == "hybrid",
            url_pattern=arguments.get("url_pattern", "").strip(),
            urls=frozenset(arguments.get("urls", ())),
            since=_moment(arguments.get("since", "").strip()),
            limit=arguments["limit"],
            history=arguments.get("history", ""),
            stats=arguments.get("stats", False),
            check_changes=arguments.get("check_changes", False),
            clear=arguments.get("clear", False),
            dry_run=arguments.get("dry_run", False),
            include_full_markdown=arguments.get("include_full_markdown", False),
            use_auth=arguments.get("use_auth", False),
            lean=arguments["detail"] == "lean",
            budget=arguments.get("max_tokens_out", sys.maxsize),
        )
        if request.clear:
            request._check_clear()
        elif request.dry_run:
            raise invalid("dry_run is for clear.", "Add clear, or leave dry_run out.")
        elif request.urls:
            raise invalid("urls is for clear.", "Narrow a search with url_pattern.")
        return request

    def _check_clear(self) -> None:
        others = {"stats": self.stats, "history": self.history, "check_changes": self.check_changes}
        for name, given in others.items():
            if given:
                hint = "Nothing was erased. Make two calls; clear takes an address as url_pattern."
                raise invalid(f"clear cannot be combined with {name}.", hint)
        if not (self.query or self.url_pattern or self.urls) and self.since is None:
            hint = "Give url_pattern (`*` for everything), since or query."
            raise invalid("clear needs a filter.", hint)


def _moment(text: str) -> float | None:
    if not text:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        hint = "Write it as 2026-01-31 or 2026-01-31T09:00Z."
        raise invalid("since is not a date.", hint) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
