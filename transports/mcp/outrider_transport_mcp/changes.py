"""Tell a connected client when its channel's tools change, whichever process changed them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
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

    async def names(self) -> list[str]:
        """A deleted channel has none."""
        try:
            return [tool.name for tool in await self._host.tools_for(self._channel)]
        except OutriderError as error:
            if error.status >= 500:
                raise
            return []

    async def next_names(self, known: list[str]) -> list[str]:
        """Wait until they are others. A store that is down has changed nothing."""
        if not self._channel:
            await anyio.sleep_forever()
        while True:
            await anyio.sleep(_POLL_SECONDS)
            with suppress(OutriderError):
                if (names := await self.names()) != known:
                    return names

    async def _follow(self, known: list[str], tell: Callable[[], Awaitable[None]]) -> None:
        while self._channel:
            known = await self.next_names(known)
            await tell()

    async def after_handshake(self, context: ServerRequestContext[Any], params: object) -> None:
        await self._follow(await self.names(), context.session.send_tool_list_changed)

    async def listen(
        self, context: ServerRequestContext[Any], params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        bus = InMemorySubscriptionBus()
        async with anyio.create_task_group() as group:
            group.start_soon(
                self._follow, await self.names(), lambda: bus.publish(ToolsListChanged())
            )
            result = await ListenHandler(bus)(context, params)
            group.cancel_scope.cancel()
        return result
