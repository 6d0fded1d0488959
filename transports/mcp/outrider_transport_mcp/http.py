"""MCP over streamable HTTP. Each caller has its own server, so no session crosses channels."""

from importlib import import_module
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup, TaskStatus
from starlette.types import Receive, Scope, Send

from outrider import Caller, Host
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import MAX_BODY

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

_SESSIONS = 1000


class Endpoint:
    def __init__(self, host: Host, tasks: TaskGroup) -> None:
        self._host, self._tasks = host, tasks
        self._managers: dict[Caller, StreamableHTTPSessionManager] = {}
        self._starting = anyio.Lock()

    async def _serve(self, caller: Caller, *, task_status: TaskStatus[None]) -> None:
        # The SDK takes a second to import, and a server for REST alone never needs it.
        await anyio.to_thread.run_sync(import_module, f"{__package__}.server")
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from .server import build

        server = build(self._host, caller)
        manager = StreamableHTTPSessionManager(
            server, max_request_body_size=MAX_BODY, max_sessions=_SESSIONS
        )
        async with manager.run():
            self._managers[caller] = manager
            task_status.started()
            await anyio.sleep_forever()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = caller_of(scope)
        await self._host.grant(caller.channel)
        async with self._starting:
            if caller not in self._managers:
                await self._tasks.start(self._serve, caller)
        await self._managers[caller].handle_request(scope, receive, send)
