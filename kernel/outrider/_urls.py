"""Read addresses as people type and paste them."""

import base64
import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ._errors import AddressRefusedError, OutriderError

MAX_URL_LENGTH = 8192
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOCAL = re.compile(r"(localhost|[\d.]+|\[[0-9a-f:]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)
_HINT = "Give a web address, such as https://example.com/page."
_FILE_HINT = (
    f"{_HINT} `fetch`, `extract` and `diff` read a local file only on the command line, or in "
    "Python as a pathlib.Path."
)
_ROUTE = re.compile(r"(?:!/?|/)[^/]")
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\u3000"


def _invalid(message: str, hint: str = _HINT) -> OutriderError:
    return OutriderError("invalid_url", message, hint, status=400)


def without_anchor(url: str) -> str:
    """Drop the fragment, unless it is a route such as `#/install`, by which a script picks a page."""
    address, _, fragment = url.partition("#")
    route = fragment.partition(":~:")[0].partition("#")[0]
    return f"{address}#{route}" if _ROUTE.match(route) else address


def clean_url(text: str) -> str:
    """Return the http(s) address that `text` means, in one spelling and without its anchor."""
    import ada_url

    text = text.strip(_WRAPPING)
    if text[:1] + text[-1:] in ("<>", '""', "''"):
        text = text[1:-1].strip()
    if len(text) > MAX_URL_LENGTH:
        raise _invalid(f"The address is over {MAX_URL_LENGTH} characters long.")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        message = f"Only http and https are read, not {scheme[1][:20]}."
        hint = _FILE_HINT if scheme[1].lower() == "file" else _HINT
        raise AddressRefusedError("ssrf_bad_protocol", message, hint, status=400)
    if not scheme:
        text = text.removeprefix("//")
        if text.startswith(("/", ".", "\\")):
            raise _invalid("The address is a path without a host.", _FILE_HINT)
        text = f"{'http' if _LOCAL.match(text) else 'https'}://{text}"
    try:
        return without_anchor(ada_url.normalize_url(text))
    except ValueError:
        shown = "The text" if "@" in text else repr(text[:80])
        raise _invalid(f"{shown} is not a valid web address.") from None


def join_url(base: str, reference: str) -> str | None:
    """Resolve a link as a browser would; None if it is no address."""
    # A page's links are resolved for its list and again for its text; a data: address is not kept.
    return (_joined if len(reference) < 500 else _joined.__wrapped__)(base, reference)


@lru_cache(maxsize=2048)
def _joined(base: str, reference: str) -> str | None:
    import ada_url

    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """Return a clean URL without its user and password, and the header that carries them."""
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url, {}
    secret = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()
    header = {"authorization": f"Basic {base64.b64encode(secret).decode()}"}
    return origin_of(url) + url.partition(parts.netloc)[2], header
