"""Where a page is converted: in a thread if that is cheap and safe, and otherwise in the sandbox.

Several threads would take turns at the interpreter's lock, and be slower together than one alone.
"""

import os
import time
from contextlib import suppress
from dataclasses import replace

import anyio

from outrider import Document, Host, Json, Reply, View, invalid
from outrider_lib_core import sandbox
from outrider_lib_html import is_heavy

# Starting a worker costs as much as this many pages.
_QUEUED_BEFORE_WORKERS = 10
_BURST_SECONDS = 10.0
# How long a small page waits for the thread or for a worker, before it tries the other.
_PATIENCE = 1.0
_PAGE_SECONDS = 120
_HAS_CORES = (os.cpu_count() or 1) > 1


def _convert(reply: Reply, view: View) -> Document:
    from .document import convert

    return convert(reply.text, reply.url, view)


def convert_to_json(reply: Reply, view: View) -> Json:
    return vars(_convert(reply, view))


class Scheduler:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._thread = anyio.Lock(fast_acquire=True)
        self._running = self._queued = 0
        self._last_use = 0.0

    async def convert(self, reply: Reply, view: View) -> Document:
        if view.selector or view.exclude:
            return await self._with_selector(reply, view)
        if is_heavy(reply.body):
            return await self._in_worker(reply, view)
        if time.monotonic() - self._last_use > _BURST_SECONDS:
            self._queued = 0
        self._queued += self._running > 0
        self._running += 1
        try:
            return await self._convert_small(reply, view)
        finally:
            self._running, self._last_use = self._running - 1, time.monotonic()

    async def _convert_small(self, reply: Reply, view: View) -> Document:
        is_burst = self._queued > _QUEUED_BEFORE_WORKERS and self._running > 1 and _HAS_CORES
        if is_burst:
            with suppress(sandbox.BusyError):
                return await self._in_worker(reply, view, patience=_PATIENCE)
        with anyio.move_on_after(_PATIENCE) as wait:
            await self._thread.acquire()
        if wait.cancelled_caught:
            return await self._in_worker(reply, view)
        try:
            return await anyio.to_thread.run_sync(_convert, reply, view, abandon_on_cancel=True)
        finally:
            self._thread.release()

    async def _with_selector(self, reply: Reply, view: View) -> Document:
        try:
            return await self._in_worker(reply, view)
        except sandbox.LimitError as error:
            message = f"Reading the page with that selector {error.problem}."
            raise invalid(message, "Use a simpler selector.") from None

    async def _in_worker(self, reply: Reply, view: View, patience: float | None = None) -> Document:
        limits = sandbox.Limits.for_input(len(reply.body))
        if not (view.selector or view.exclude):
            limits = replace(limits, seconds=_PAGE_SECONDS)
        page = Reply(reply.url, headers=reply.headers, body=reply.body)
        fields = await sandbox.run(
            self._host, f"{__name__}:convert_to_json", page, view, limits=limits, patience=patience
        )
        return Document(**fields)
