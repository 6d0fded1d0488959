"""Workers that start on demand, are shared fairly, and end when idle."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import anyio

from outrider import Host, Json, OutriderError

from .limits import BusyError, Limits
from .process import Worker

_PLACES = min(max(os.cpu_count() or 1, 2), 4)
_IDLE_SECONDS = 10.0
_DEFAULT_LIMITS = Limits()

_owner = ContextVar("owner", default="")


@contextmanager
def working_for(owner: str) -> Iterator[None]:
    """Count the jobs that start inside, such as an extractor's, as those of `owner`."""
    before = _owner.set(owner)
    try:
        yield
    finally:
        _owner.reset(before)


@dataclass(eq=False)
class _Ticket:
    owner: str
    admitted: anyio.Event = field(default_factory=anyio.Event)


class _Pool:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._idle: list[Worker] = []
        self._waiting: list[_Ticket] = []
        self._running: Counter[str] = Counter()
        self._is_reaping = False
        host.on_close(self._close)

    async def run(
        self, function: str, arguments: tuple[Any, ...], limits: Limits, patience: float | None
    ) -> Json:
        ticket = _Ticket(_owner.get())
        self._waiting.append(ticket)
        self._admit()
        try:
            with anyio.move_on_after(patience):
                await ticket.admitted.wait()
            if not ticket.admitted.is_set():
                raise BusyError
            return await self._call(function, arguments, limits)
        finally:
            if ticket.admitted.is_set():
                self._running -= Counter([ticket.owner])
                self._admit()
            else:
                self._waiting.remove(ticket)

    def _admit(self) -> None:
        """The owner with the fewest jobs goes first, and one with none never waits."""
        while self._waiting:
            ticket = min(self._waiting, key=lambda each: self._running[each.owner])
            if self._running[ticket.owner] and self._running.total() >= _PLACES:
                return
            self._waiting.remove(ticket)
            self._running[ticket.owner] += 1
            ticket.admitted.set()

    async def _call(self, function: str, arguments: tuple[Any, ...], limits: Limits) -> Json:
        worker = await self._take()
        try:
            answer = await worker.call(function, arguments, limits)
        except BaseException:
            await worker.kill()
            raise
        worker.idle_memory = max(worker.idle_memory, limits.idle_memory)
        if worker.memory > worker.idle_memory:
            await worker.kill()
        else:
            self._keep(worker)
        return answer

    async def _take(self) -> Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.is_alive:
                return worker
            await worker.kill()
        return await Worker.start()

    def _keep(self, worker: Worker) -> None:
        self._idle.append(worker)
        if not self._is_reaping:
            self._is_reaping = True
            self._host.spawn(self._reap)

    async def _reap(self) -> None:
        while self._idle or self._running:
            await anyio.sleep(_IDLE_SECONDS / 4)
            while self._idle and time.monotonic() - self._idle[0].last_use > _IDLE_SECONDS:
                await self._idle.pop(0).kill()
        self._is_reaping = False

    async def _close(self) -> None:
        while self._idle:
            await self._idle.pop().kill()


async def run(
    host: Host,
    function: str,
    *arguments: Any,
    limits: Limits = _DEFAULT_LIMITS,
    patience: float | None = None,
) -> Any:
    """Call `function`, named as "module:name", in a worker, and return its result.

    The arguments are pickled, and the result must be JSON. An `OutriderError` is raised here as it
    was there. A job that passes its limits or crashes raises `LimitError`; one that finds no worker
    within `patience` seconds raises `BusyError`. Cancelling the call kills the worker.
    """
    answer = await host.shared(_Pool).run(function, arguments, limits, patience)
    if "bug" in answer:
        raise RuntimeError(f"{function} failed in its worker:\n{answer['bug']}")
    if "error" in answer:
        reason, message, hint, status, details = answer["error"]
        raise OutriderError(reason, message, hint, status=status, details=details)
    return answer["result"]
