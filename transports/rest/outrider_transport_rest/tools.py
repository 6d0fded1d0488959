"""The routes that list, describe and call tools."""

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Host, OutriderError, Tool
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import error_reply, json_reply, read_object
from outrider_transport_server.slots import Slots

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
        arguments, channel = await read_object(request), caller_of(request.scope).channel
        response = Response(status_code=499)
        async with anyio.create_task_group() as group:

            async def cancel_when_the_client_leaves() -> None:
                await request.receive()
                group.cancel_scope.cancel()

            group.start_soon(cancel_when_the_client_leaves)
            try:
                with host.shared(Slots).taken():
                    reply = await host.call(request.path_params["tool"], arguments, channel=channel)
                response = json_reply(reply)
            except OutriderError as error:
                response = error_reply(error)
            group.cancel_scope.cancel()
        return response

    return [
        Route("/v1/tools", listing),
        Route("/openapi.json", openapi),
        Route("/v1/openapi.json", openapi),
        Route("/v1/{tool}", call, methods=["POST"]),
    ]
