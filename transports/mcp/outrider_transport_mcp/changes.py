"""Tell a connected client when its channel's tools change, whichever process changed them."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from outrider import Host, OutriderError

_POLL_SECONDS = 0.5


class Changes:
    """Each of its two handlers lasts as long as the client listens."""

    def __init__(self, host: Host, channel: str) -> None:
        self._host, self._channel = host, channel

    async def _names(self) -> list[str]:
        try:
            return [tool.name for tool in await self._host.tools_for(self._channel)]
        except OutriderError:
            return []

    async def _follow(self, known: list[str], tell: Callable[[], Awaitable[None]]) -> None:
        while self._channel:
            await anyio.sleep(_POLL_SECONDS)
            if (names := await self._names()) != known:
                known = names
                await tell()

    async def after_handshake(self, context: ServerRequestContext[Any], params: object) -> None:
        await self._follow(await self._names(), context.session.send_tool_list_changed)

    async def listen(
        self, context: ServerRequestContext[Any], params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        bus = InMemorySubscriptionBus()
        async with anyio.create_task_group() as group:
            group.start_soon(
                self._follow, await self._names(), lambda: bus.publish(ToolsListChanged())
            )
            result = await ListenHandler(bus)(context, params)
            group.cancel_scope.cancel()
        return result
