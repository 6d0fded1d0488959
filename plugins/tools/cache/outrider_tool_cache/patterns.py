"""What a `url_pattern` names. Erasing reads it more narrowly than a search does."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from outrider import OutriderError, clean_url, host_of, split_credentials

Matcher = Callable[[str], bool]
_SCHEME = re.compile(r"[\s<\"']*[a-z]+://", re.IGNORECASE)


def _address(text: str) -> str:
    return split_credentials(clean_url(text))[0]


def _is_folder(url: str) -> bool:
    return url.endswith("/") and "?" not in url


def _without_scheme(url: str) -> str:
    return url.partition("://")[2]


def search_glob(pattern: str) -> str | None:
    """Return the glob for a whole address, a folder, a part of an address, or a glob."""
    if not pattern:
        return None
    if "*" in pattern:
        return pattern if _SCHEME.match(pattern) else f"*{pattern}"
    if _SCHEME.match(pattern):
        url = _address(pattern)
        return f"{url}*" if _is_folder(url) else url
    site, slash, _ = pattern.partition("/")
    if slash and "." in site.strip("."):
        try:
            return f"*{_without_scheme(_address(pattern))}*"
        except OutriderError:
            pass  # It is a part of a path, then.
    return f"*{pattern}*"


def erasure_matcher(pattern: str) -> Matcher:
    """Only a pattern that starts with `*` or is a glob of a path reaches beyond a named site."""
    if not pattern:
        return lambda url: True
    if "*" in pattern:
        return _glob_matcher(pattern)
    if _SCHEME.match(pattern):
        address = _address(pattern)
        return lambda url: _is_at(url, address)
    try:
        address = _address(pattern.lstrip("."))
    except OutriderError:
        return lambda url: False
    if "/" in pattern or "?" in pattern:
        place = _without_scheme(address).removeprefix("www.")
        return lambda url: _is_at(_without_scheme(url).removeprefix("www."), place)
    site = host_of(address)
    if re.search(r":\d+$", pattern):
        return lambda url: (host_of(url), _port(url)) == (site, _port(address))
    if "." in site:
        return lambda url: f".{host_of(url)}".endswith(f".{site}")
    return lambda url: site in host_of(url).split(".")


def _port(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def _is_at(url: str, address: str) -> bool:
    return url.startswith(address) if _is_folder(address) else url == address


def _glob_matcher(pattern: str) -> Matcher:
    glob = re.sub(r"[\[?]", r"[\g<0>]", pattern.lower())
    if _SCHEME.match(pattern):
        return lambda url: fnmatchcase(url.lower(), glob)
    if pattern.startswith(("*", "/")):
        return lambda url: fnmatchcase(url.lower(), f"*{glob}")

    def starts_at_a_label(url: str) -> bool:
        site, _, rest = _without_scheme(url.lower()).partition("/")
        labels = site.split(".")
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        return any(fnmatchcase(f"{domain}/{rest}", glob) for domain in domains)

    return starts_at_a_label
