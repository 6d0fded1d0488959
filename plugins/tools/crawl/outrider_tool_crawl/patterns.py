"""The caller's patterns. They are compiled and matched in the sandbox, many addresses at a time."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from outrider import Call, invalid
from outrider_lib_core.sandbox import LimitError, run, working_for

if TYPE_CHECKING:
    from regex import Pattern

_BATCH = 2000


class Patterns:
    def __init__(
        self, call: Call, include: Sequence[str], exclude: Sequence[str], match_path: bool = False
    ) -> None:
        self.match_path = match_path
        self._call = call
        self.include, self.exclude = include, exclude
        self._allowed: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude)

    def allows(self, url: str) -> bool:
        """The address must have been through `match`."""
        return not self or self._allowed[url]

    async def check(self) -> None:
        """Refuse a pattern that does not compile."""
        if self:
            await self._ask([])

    async def match(self, urls: Iterable[str]) -> None:
        if not self:
            return
        unknown = [url for url in dict.fromkeys(urls) if url not in self._allowed]
        for start in range(0, len(unknown), _BATCH):
            batch = unknown[start : start + _BATCH]
            texts = [urlsplit(url).path for url in batch] if self.match_path else batch
            self._allowed.update(zip(batch, await self._ask(texts), strict=True))

    async def _ask(self, urls: list[str]) -> list[bool]:
        try:
            with working_for(self._call.owner):
                verdicts: list[bool] = await run(
                    self._call.host, f"{__name__}:allowed", self.include, self.exclude, urls
                )
        except LimitError as error:
            raise invalid(f"A pattern {error.problem}.", "Avoid repeats inside repeats.") from None
        return verdicts


def _compile(pattern: str) -> "Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        hint = "Patterns are regular expressions, not globs: write `.*` for `*`."
        raise invalid(f"{pattern[:60]!r} is not a pattern: {error}.", hint) from None


def allowed(include: Sequence[str], exclude: Sequence[str], urls: list[str]) -> list[bool]:
    """Runs in a worker."""
    wanted, unwanted = list(map(_compile, include)), list(map(_compile, exclude))
    return [
        (not wanted or any(pattern.search(url) for pattern in wanted))
        and not any(pattern.search(url) for pattern in unwanted)
        for url in urls
    ]
