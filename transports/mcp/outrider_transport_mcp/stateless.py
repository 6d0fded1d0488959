"""The handshake protocols, where any of several servers may get a session's next request.

The SDK's own stateless mode forgets who the client is, and has no stream for changes to the tools.
Here the session's id carries the client's name, and the stream reads the store. The id grants nothing.
"""

import secrets
from collections.abc import AsyncIterator
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import serve_connection
from mcp.server.streamable_http import StreamableHTTPServerTransport
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.transport_context import TransportContext
from sse_starlette import EventSourceResponse
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from outrider import Json, compact

from .changes import Changes

_NAME_CHARS = 64
_TOOLS_CHANGED = compact({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
# The client's answer to a request of ours, such as for sampling, might reach another server.
_ONE_WAY = TransportContext(kind="streamable-http", can_send_request=False)


def _new_session(message: Json) -> str:
    match message:
        case {"params": {"clientInfo": {"name": str(name)}}}:
            client = quote(name[:_NAME_CHARS], errors="replace")
        case _:
            client = ""
    return f"{secrets.token_hex(16)}.{client}"


def _connection(headers: Headers) -> Connection:
    version = headers.get("mcp-protocol-version", types.DEFAULT_NEGOTIATED_VERSION)
    client = unquote(headers.get("mcp-session-id", "").partition(".")[2])
    return Connection.from_envelope(version, {"name": client, "version": ""}, {})


class StatelessSessions:
    def __init__(self, server: Server[Any], changes: Changes) -> None:
        self._server, self._changes = server, changes

    async def answer(self, message: Json, scope: Scope, receive: Receive, send: Send) -> None:
        match scope["method"]:
            case "POST":
                await self._exchange(message, scope, receive, send)
            case "GET":
                events = self._events(await self._changes.names())
                await EventSourceResponse(events)(scope, receive, send)
            case "DELETE":
                await Response()(scope, receive, send)
            case _:
                refusal = Response(status_code=405, headers={"Allow": "GET, POST, DELETE"})
                await refusal(scope, receive, send)

    async def _events(self, names: list[str]) -> AsyncIterator[str]:
        while True:
            names = await self._changes.next_names(names)
            yield _TOOLS_CHANGED

    async def _exchange(self, message: Json, scope: Scope, receive: Receive, send: Send) -> None:
        is_handshake = message.get("method") == "initialize"
        transport = StreamableHTTPServerTransport(None)
        if is_handshake:
            send = partial(_naming_session, send, _new_session(message))
        async with transport.connect() as streams, anyio.create_task_group() as group:
            dispatcher: JSONRPCDispatcher[TransportContext] = JSONRPCDispatcher(
                *streams, transport_builder=lambda metadata: _ONE_WAY
            )
            connection = _connection(Headers(scope=scope))
            serve = partial(serve_connection, connection=connection, lifespan_state={})
            await group.start(serve, self._server, dispatcher)
            try:
                await transport.handle_request(scope, receive, send)
            finally:
                with anyio.CancelScope(shield=True):
                    await transport.terminate()
                group.cancel_scope.cancel()


async def _naming_session(send: Send, session: str, message: Message) -> None:
    if message["type"] == "http.response.start":
        message["headers"] = [*message["headers"], (b"mcp-session-id", session.encode())]
    await send(message)
