"""Find a client's token, and tell a program's request from one that a web page caused."""

from base64 import b64decode

from starlette.requests import Request

from outrider import OutriderError

RELAY_HEADER = "x-outrider-relay"
"""Sent by our own `searxng` engine."""


def token_of(request: Request) -> str | None:
    """A client with no field for a key can carry it in its address: `http://any:TOKEN@host`."""
    if key := request.headers.get("x-api-key"):
        return key
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        user, _, password = b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    return password or user


def _is_from_page(request: Request) -> bool:
    headers = request.headers
    has_bearer = headers.get("authorization", "").lower().startswith("bearer ")
    # A page can add no header without a preflight, which the server refuses.
    if has_bearer or "x-api-key" in headers or RELAY_HEADER in headers:
        return False
    if site := headers.get("sec-fetch-site"):
        # `none` is a typed address, but also a prefetch that a page asked for.
        return site != "none" or "sec-purpose" in headers
    # An older browser does not say who asks, but a page cannot change the browser's name.
    return "referer" in headers or headers.get("user-agent", "").startswith(("Mozilla/", "Opera/"))


def refuse_pages(request: Request) -> None:
    """An image, a link or a form's GET carries no Origin, so the server's own check passes it."""
    if _is_from_page(request):
        message = "Requests that a web page may have caused are refused."
        hint = "A program that names itself as a browser must send the header X-API-Key."
        raise OutriderError("origin_not_allowed", message, hint, status=403)
