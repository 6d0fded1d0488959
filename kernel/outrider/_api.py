"""Outrider from Python: in this process or on a server, awaited or blocking."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from ._contracts.policy import Caller
from ._errors import Json, invalid
from ._host import Host
from ._settings import Settings

if TYPE_CHECKING:
    from ._remote import Remote
    from .types import AsyncTools, SyncTools
else:
    AsyncTools = SyncTools = object


class Outrider(AsyncTools):
    """Every tool as a method. Other keyword arguments are settings: `data_dir=...`.

    With `server`, the address of an `outrider serve`, the calls go there.
    """

    def __init__(
        self, *, server: str = "", token: str = "", channel: str = "", **settings: object
    ) -> None:
        if (server and settings) or (token and not server):
            raise invalid("A server has its own settings, and only a server takes a token.")
        self._caller = Caller.user(channel)
        self._remote: Remote | None = None
        self._open = False
        self._runner: AbstractAsyncContextManager[object]
        if server:
            from . import _remote

            self._runner = self._remote = _remote.Remote(server, token, channel)
        else:
            self._runner = self.host = Host(Settings(settings))

    async def __aenter__(self) -> Self:
        await self._runner.__aenter__()
        self._open = True
        return self

    async def __aexit__(self, *error: Any) -> None:
        self._open = False
        await self._runner.__aexit__(*error)

    async def call(self, tool: str, /, *values: Any, **arguments: Any) -> Json:
        if not self._open:
            raise invalid("This Outrider is not open.", "Use it in an `async with` block.")
        if self._remote:
            names = await self._remote.positional(tool) if values else ()
            return await self._remote.call(tool, _named(names, values, arguments))
        named = _named(self.host.tool(tool).positional, values, arguments)
        return await self.host.call(tool, named, caller=self._caller)

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Json]]:
        if name.startswith("_") or name == "host" or not (self._remote or name in self.host.tools):
            raise AttributeError(f"No tool named {name!r} is installed.")
        return partial(self.call, name)


def _named(names: Sequence[str], values: Sequence[Any], arguments: Json) -> Json:
    if len(values) > len(names) or any(name in arguments for name in names[: len(values)]):
        raise invalid(f"Without a name, this tool takes only: {', '.join(names) or 'nothing'}.")
    return dict(zip(names, values, strict=False)) | arguments


class SyncOutrider(SyncTools):
    """`Outrider` for code without `await`. Open it with `with`; it works in a thread of its own."""

    def __init__(self, **options: Any) -> None:
        self._inner = Outrider(**options)
        self._wait: Callable[..., Json] | None = None

    def __enter__(self) -> Self:
        from anyio.from_thread import start_blocking_portal

        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            stack.enter_context(portal.wrap_async_context_manager(self._inner))
            self._wait, self._exit = portal.call, stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._wait = None
        self._exit.__exit__(*error)

    def call(self, tool: str, /, *values: Any, **arguments: Any) -> Json:
        if self._wait is None:
            raise invalid("This SyncOutrider is not open.", "Use it in a `with` block.")
        return self._wait(partial(self._inner.call, tool, *values, **arguments))

    def __getattr__(self, name: str) -> Callable[..., Json]:
        if name.startswith("_") or not hasattr(self._inner, name):
            raise AttributeError(f"No tool named {name!r} is installed.")
        return partial(self.call, name)
