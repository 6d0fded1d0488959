"""Another service's API on our port: its routes, its shape of error, its way to send a key."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Scope

from outrider import OutriderError

from .replies import error_reply

API_KEY = "outrider.api"
"""Where the gate notes a request's API in its scope."""


@dataclass(frozen=True)
class Api:
    """A transport yields it among its routes. Every path in it is whole, with the prefix."""

    prefix: str
    error_reply: Callable[[OutriderError], Response]
    """Words every failure under the prefix, the server's own included."""
    routes: Sequence[Route]
    token_of: Callable[[Request], str | None] | None = None
    """Finds the token of a request that has no bearer token. It cannot read the body."""
    max_bodies: Mapping[str, int] = field(default_factory=dict)
    """The paths that take a larger body than usual, and how many bytes."""

    def __post_init__(self) -> None:
        for path in (*(route.path for route in self.routes), *self.max_bodies):
            if not self.covers(path):
                raise ValueError(f"The path {path} must begin with its API's prefix {self.prefix}.")

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self.prefix.rstrip("/") + "/")


def api_of(scope: Scope) -> Api | None:
    api: Api | None = scope.get(API_KEY)
    return api


def failure_reply(scope: Scope, error: OutriderError) -> Response:
    """The error in the shape that this request's client expects, with our usual headers."""
    ours, api = error_reply(error), api_of(scope)
    if api is None:
        return ours
    theirs = api.error_reply(error)
    for name in ("Retry-After", "WWW-Authenticate"):
        if name in ours.headers:
            theirs.headers.setdefault(name, ours.headers[name])
    return theirs
