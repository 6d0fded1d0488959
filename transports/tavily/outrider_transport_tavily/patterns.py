"""Tavily's patterns match a path or a domain; those of `crawl` match a whole address."""

import re

from outrider import invalid

_ORIGIN = r"^https?://[^/]*"
_ANCHORS = {"^": rf"(?<={_ORIGIN})(?=/)", "$": r"(?=\?|$)"}
_ESCAPE_CLASS_OR_ANCHOR = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[$^]")


def address_pattern(path_pattern: str) -> str:
    anchored = _ESCAPE_CLASS_OR_ANCHOR.sub(
        lambda found: _ANCHORS.get(found[0], found[0]), path_pattern
    )
    return rf"{_ORIGIN}(?=/)[^?]*?(?:{anchored})"


def matches(patterns: dict[str, list[str]], domain: str) -> dict[str, bool]:
    """Say of each option whether it matches `domain`, or refuse it. It runs in the sandbox."""
    verdicts = {}
    for name, given in patterns.items():
        try:
            compiled = [re.compile(pattern) for pattern in given]
        except (re.error, OverflowError) as error:
            hint = "Patterns are not globs: write `.*` for `*`."
            raise invalid(f"{name} has a bad regular expression: {error}.", hint) from None
        verdicts[name] = any(pattern.search(domain) for pattern in compiled)
    return verdicts
