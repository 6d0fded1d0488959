"""Outrider from Python."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Self

from ._errors import Json, invalid
from ._host import Host
from ._settings import Settings


class Outrider:
    """Every installed tool as a method. Keyword arguments are settings: `data_dir=...`."""

    def __init__(self, **settings: object) -> None:
        self.host = Host(Settings(settings))

    async def __aenter__(self) -> Self:
        await self.host.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.host.__aexit__(*error)

    async def call(self, tool: str, /, *values: Any, **arguments: Any) -> Json:
        names = self.host.tool(tool).positional
        if len(values) > len(names):
            raise invalid(f"{tool} takes {len(names)} arguments without a name.")
        return await self.host.call(tool, dict(zip(names, values, strict=False)) | arguments)

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Json]]:
        if name == "host" or name not in self.host.tools:
            raise AttributeError(f"No tool named {name!r} is installed.")
        return partial(self.call, name)
