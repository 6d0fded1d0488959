"""The language and the version of a manual, as an address names them."""

import re
from collections.abc import Sequence

# The languages that sites are often translated into. Many rarer codes are also names: `os`, `io`.
_CODES = (
    "ar|bg|bn|ca|cn|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|lt|lv|nb|nl|no|pl"
    "|pt|ro|ru|sk|sl|sr|sv|ta|th|tr|tw|uk|ur|vi|zh"
)
_LANGUAGE = re.compile(rf"(?:{_CODES})(?:[-_](?:han[st]|latn|cyrl))?(?:[-_](?:[a-z]{{2}}|419))?")
_LANGUAGE_PARAMETERS = ("lang", "language", "locale", "hl", "lng", "uselang")
_CURRENT = ("latest", "stable", "current")
_VERSION = re.compile(
    r"(?:v|version-)\d+(?:\.(?:\d+|x))*|\d+(?:\.(?:\d+|x))+(?:-?[a-z]+\.?\d*)?"
    r"|next|dev|devel|nightly|trunk|canary|unstable|master|main|" + "|".join(_CURRENT)
)
_MANUAL = re.compile(r"docs?|documentation|manual|reference|api")
_WHOLE_VERSION = re.compile(r"\d{1,2}")


def language_of(segments: Sequence[str], query: Sequence[tuple[str, str]]) -> str:
    """Find it in `?hl=fr`, `/fr/`, `index.fr.html` or `index.html.fr`."""
    names = [value for name, value in query if name in _LANGUAGE_PARAMETERS]
    names += segments
    if segments and segments[-1].count(".") > 1:
        names += segments[-1].split(".")[1:]
    found = next(filter(_LANGUAGE.fullmatch, map(str.lower, names)), "")
    return found.replace("_", "-")


def same_language(one: str, other: str) -> bool:
    """`en` is `en-us`, but `zh-cn` is not `zh-tw`."""
    return f"{one}-".startswith(f"{other}-") or f"{other}-".startswith(f"{one}-")


def _is_version(segments: Sequence[str], index: int) -> bool:
    if index >= len(segments):
        return False
    # Elsewhere a bare number is a post, a month or a page.
    follows_manual = index > 0 and _MANUAL.fullmatch(segments[index - 1])
    if follows_manual and _WHOLE_VERSION.fullmatch(segments[index]):
        return True
    return bool(_VERSION.fullmatch(segments[index]))


def is_other_version(seed: Sequence[str], segments: Sequence[str], fork: int) -> bool:
    """Say whether a path turns to another version at `fork`, where it leaves the seed's."""
    if not _is_version(segments, fork):
        return False
    return _is_version(seed, fork) or segments[fork] not in _CURRENT
