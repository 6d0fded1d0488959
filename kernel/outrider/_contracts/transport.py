"""Ways in: commands of the `outrider` program, and protocols on the server's port."""

from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from .part import Part


@dataclass(frozen=True)
class Command(Part):
    """`outrider NAME`. It runs inside the open host and returns the exit code."""

    name: str
    summary: str
    run: Callable[[Namespace], Awaitable[int]]
    configure: Callable[[ArgumentParser], None] = lambda parser: None
    priority: int = 50


class Transport(Part, Protocol):
    def routes(self) -> AbstractAsyncContextManager[Sequence[Any]]:
        """Yield the Starlette routes that `outrider serve` carries while it runs.

        A route passes `caller_of(request.scope)` to `Host.call`; the server refuses any other.
        An `Api` among them groups routes that fail in another service's shape.
        """
        ...
