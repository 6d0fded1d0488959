"""The routes, and what their replies and errors have in common."""

import time
from collections.abc import Awaitable, Callable
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Caller, Host, Json, OutriderError
from outrider_lib_core.sandbox import working_for
from outrider_transport_server.apis import Api
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply, read_object

from .crawl import crawl, map_site
from .extract import extract
from .search import search

_PREFIX = "/tavily"
# Clients have an exception of their own for 400, and none for these.
_BAD_REQUESTS = (413, 415, 422)

_Endpoint = Callable[[Host, Caller, Json], Awaitable[Json]]


def _error_reply(error: OutriderError) -> Response:
    is_bad_page = "http_status" in error.details
    status = 400 if is_bad_page or error.status in _BAD_REQUESTS else error.status
    return json_reply({"detail": {"error": f"{error.message} {error.hint}".strip()}}, status)


def _route(host: Host, name: str, endpoint: _Endpoint) -> Route:
    async def answer(request: Request) -> Response:
        started, caller = time.monotonic(), caller_of(request.scope)
        body, grant = await read_object(request), await host.grant(caller.channel)
        with working_for(grant.owner):
            reply = await endpoint(host, caller, body)
        if body.get("include_usage"):
            reply["usage"] = {"credits": 0}
        seconds = round(time.monotonic() - started, 2)
        return json_reply(reply | {"response_time": seconds, "request_id": str(uuid4())})

    return Route(f"{_PREFIX}/{name}", answer, methods=["POST"])


def tavily_api(host: Host) -> Api:
    endpoints = {"search": search, "extract": extract, "crawl": crawl, "map": map_site}
    return Api(_PREFIX, _error_reply, [_route(host, *each) for each in endpoints.items()])
