"""Failures in the shape, and with the statuses, by which Firecrawl's clients pick an exception."""

from starlette.responses import Response

from outrider import OutriderError, invalid
from outrider_transport_server import replies

_TIMEOUTS = ("timeout", "route_timeout")
_GONE = ("http_404", "http_410")


def unsupported(name: str, hint: str = "Leave it out.") -> OutriderError:
    """Return the refusal of an option that would change the result."""
    return invalid(f"Outrider does not support `{name[:60]}`.", hint)


def _status(error: OutriderError) -> int:
    if error.reason in _TIMEOUTS:
        return 408
    if error.reason in _GONE:
        return 404
    # The clients send a request again after a 502, which would repeat its actions.
    return 500 if error.status == 502 else error.status


def error_reply(error: OutriderError) -> Response:
    code = "SCRAPE_TIMEOUT" if error.reason in _TIMEOUTS else error.reason.upper()
    body = {"success": False, "code": code, "error": error.message}
    if error.hint:
        body["details"] = error.hint
    response = replies.error_reply(error, body)
    response.status_code = _status(error)
    return response
