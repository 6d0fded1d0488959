"""The routes that list, describe and call tools."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Host, Tool
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply, read_object

from .openapi import document
from .operations import Operation


def tool_routes(host: Host, operations: list[Operation]) -> list[Route]:
    async def offered(request: Request) -> list[Tool]:
        return await host.tools_for(caller_of(request.scope).channel)

    async def listing(request: Request) -> Response:
        return json_reply(
            [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "endpoint": f"/v1/{tool.name}",
                    "category": tool.category,
                    "input_schema": tool.input_schema,
                    "positional": tool.positional,
                }
                for tool in await offered(request)
            ]
        )

    async def openapi(request: Request) -> Response:
        is_admin = caller_of(request.scope).is_admin
        shown = [each for each in operations if is_admin or each.for_holder]
        return json_reply(document(await offered(request), shown, str(request.base_url)))

    async def call(request: Request) -> Response:
        name, arguments = request.path_params["tool"], await read_object(request)
        return json_reply(await host.call(name, arguments, caller=caller_of(request.scope)))

    return [
        Route("/v1/tools", listing),
        Route("/openapi.json", openapi),
        Route("/v1/openapi.json", openapi),
        Route("/v1/{tool}", call, methods=["POST"]),
    ]
