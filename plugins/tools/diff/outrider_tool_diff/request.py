"""The arguments of `diff`."""

from dataclasses import dataclass
from typing import Literal

from outrider import Json, invalid


@dataclass(frozen=True)
class Side:
    url: str = ""
    markdown: str | None = None
    content_hash: str | None = None

    @property
    def is_address(self) -> bool:
        return self.markdown is None and self.content_hash is None


@dataclass(frozen=True)
class DiffRequest:
    old: Side
    new: Side
    output: Literal["unified", "hunks", "summary"]
    granularity: Literal["line", "word", "section"]
    use_auth: bool


def _side(name: str, given: Json) -> Side:
    side = Side(given.get("url", ""), given.get("markdown"), given.get("content_hash"))
    if side == Side() or (side.markdown is not None and len(given) > 1):
        raise invalid(f"{name} needs one of url, markdown and content_hash.")
    return side


def parse(arguments: Json) -> DiffRequest:
    return DiffRequest(
        _side("old", arguments["old"]),
        _side("new", arguments["new"]),
        arguments["output"],
        arguments["granularity"],
        arguments.get("use_auth", False),
    )
