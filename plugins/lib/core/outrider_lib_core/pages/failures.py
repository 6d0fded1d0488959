"""Why a site gave no page."""

from outrider import Json, OutriderError, Reply, host_of

_OUTAGES = ("fetch_failed", "proxy_failed", "timeout", "blocked_by_challenge", "error_page")
STATUS_HINTS = {
    401: "The page needs a login: see `use_auth` and `headers`.",
    403: "The site refuses this client; it may need a login (`use_auth`).",
    404: "Check the address, or search for the page's new one.",
    410: "The page was removed; search for another source.",
    429: "The site asks for fewer requests; wait before trying again.",
}


class PageStatusError(OutriderError):
    """The site answered, at `url`, with a status that is no success."""

    def __init__(self, reply: Reply) -> None:
        self.url, self.http_status = reply.url, reply.status
        details: Json = {"http_status": reply.status}
        if reply.retry_after is not None:
            details["retry_after"] = round(reply.retry_after)
        super().__init__(
            f"http_{reply.status}",
            f"{host_of(reply.url)} answered HTTP {reply.status}.",
            STATUS_HINTS.get(reply.status, "Try again later, or use another source."),
            details=details,
        )


def is_outage(error: OutriderError) -> bool:
    """Say whether a failure tells nothing about the page itself."""
    if isinstance(error, PageStatusError):
        return error.http_status == 429 or error.http_status >= 500
    return error.reason in _OUTAGES
