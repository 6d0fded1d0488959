"""Keep web pages out: a browser lets any site send requests to a local port."""

import ipaddress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from outrider import OutriderError

from .replies import error_reply


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check(headers: Headers) -> None:
    authority = headers.get("host", "")
    name = authority if authority.endswith("]") else authority.rsplit(":", 1)[0]
    if not is_loopback(name):
        message = "The Host header names another machine."
        raise OutriderError("host_not_allowed", message, "Use 127.0.0.1 or localhost.", status=403)
    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != authority.lower():
        message = "Requests from other sites' pages are refused."
        raise OutriderError("origin_not_allowed", message, "Call from a program.", status=403)


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            _check(Headers(scope=scope))
        except OutriderError as error:
            await error_reply(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
