"""The routes that list, describe and call tools."""

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Host, OutriderError
from outrider_lib_server.replies import error_reply, json_reply, read_object

from .openapi import document


def tool_routes(host: Host) -> list[Route]:
    async def listing(request: Request) -> Response:
        return json_reply(
            [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "endpoint": f"/v1/{tool.name}",
                    "category": tool.category,
                    "input_schema": tool.input_schema,
                }
                for tool in host.tools.values()
            ]
        )

    async def openapi(request: Request) -> Response:
        return json_reply(document(host.tools.values()))

    async def call(request: Request) -> Response:
        arguments = await read_object(request)
        response = Response(status_code=499)
        async with anyio.create_task_group() as group:

            async def cancel_when_the_client_leaves() -> None:
                await request.receive()
                group.cancel_scope.cancel()

            group.start_soon(cancel_when_the_client_leaves)
            try:
                response = json_reply(await host.call(request.path_params["tool"], arguments))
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
