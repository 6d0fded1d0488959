"""`GET` and `POST /searxng/search`."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Host, OutriderError
from outrider_transport_server.apis import Api
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply

from .access import RELAY_HEADER, refuse_pages, token_of
from .engines import direct_engines, named_engines
from .options import CATEGORIES, SearchOptions
from .results import results_page

_PREFIX = "/searxng"
# Some clients add `/search` to the address that they are given, and some do not.
_PATHS = (f"{_PREFIX}/search", f"{_PREFIX}/", _PREFIX)


def _error_reply(error: OutriderError) -> Response:
    return json_reply({"error": f"{error.message} {error.hint}".strip()}, error.status)


async def _search(host: Host, request: Request) -> Response:
    refuse_pages(request)
    async with request.form(max_files=0) as form:
        fields = {name: str(value) for name, value in form.items()}
    options = SearchOptions.parse(dict(request.query_params) | fields)
    engines, missing = named_engines(host, options.engines)
    if options.page > 1:  # The first page holds all that a search finds.
        return json_reply(results_page(options, {}, missing))
    if RELAY_HEADER in request.headers:
        engines = await direct_engines(host, CATEGORIES[options.category], engines)
    found = await host.call(
        "search", options.arguments(engines), caller=caller_of(request.scope), default_budget=False
    )
    return json_reply(results_page(options, found, missing))


def api(host: Host) -> Api:
    routes = [Route(path, partial(_search, host), methods=["GET", "POST"]) for path in _PATHS]
    return Api(_PREFIX, _error_reply, routes, token_of)
