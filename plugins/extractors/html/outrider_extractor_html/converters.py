"""Where pages are converted: in a thread, or in processes once many arrive together.

Threads would take turns at the interpreter's lock, and be slower together than one alone.
"""

import gc
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from outrider import Document, Host, OutriderError, Reply, View

_PROCESSES = min(os.cpu_count() or 1, 4)
# Starting a process costs as much as this many pages.
_QUEUED_BEFORE_PROCESSES = 10
# A larger page would hold up every other, and leave its memory behind.
_LARGE_BYTES = 2_500_000
_IDLE_SECONDS = 10.0
_LENGTH_BYTES = 8


def _convert(reply: Reply, view: View) -> Document:
    from .document import convert

    return convert(reply.text, reply.url, view)


class Converters:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._thread = anyio.CapacityLimiter(1)
        self._places = anyio.Semaphore(_PROCESSES)
        self._idle: list[Process] = []
        self._running = self._queued = 0
        self._last_use = 0.0
        host.on_close(self._stop)

    async def convert(self, reply: Reply, view: View) -> Document:
        if time.monotonic() - self._last_use > _IDLE_SECONDS:
            self._queued = 0
        self._queued += self._running > 0
        self._running += 1
        try:
            is_busy = (
                self._queued > _QUEUED_BEFORE_PROCESSES and self._running > 1 and _PROCESSES > 1
            )
            if is_busy or len(reply.body) > _LARGE_BYTES:
                async with self._places:
                    return await self._in_process(reply, view)
            return await anyio.to_thread.run_sync(
                _convert, reply, view, abandon_on_cancel=True, limiter=self._thread
            )
        finally:
            self._running, self._last_use = self._running - 1, time.monotonic()

    async def _in_process(self, reply: Reply, view: View) -> Document:
        process = self._idle.pop() if self._idle else await self._start()
        assert process.stdin and process.stdout
        try:
            await process.stdin.send(pickle.dumps((reply, view)))
            output = BufferedByteReceiveStream(process.stdout)
            size = int.from_bytes(await output.receive_exactly(_LENGTH_BYTES))
            outcome: Document | tuple[str, str, str, int] = pickle.loads(
                await output.receive_exactly(size)
            )
        except BaseException as error:
            await _end(process)
            if isinstance(error, anyio.IncompleteRead | anyio.BrokenResourceError):
                message = "The page could not be converted."
                raise OutriderError(
                    "too_complex", message, "Look for another copy.", status=422
                ) from None
            raise
        self._idle.append(process)
        if isinstance(outcome, Document):
            return outcome
        raise OutriderError(*outcome[:3], status=outcome[3])

    async def _start(self) -> Process:
        self._host.spawn(self._stop_when_idle)
        command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.serve()"]
        alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return await anyio.open_process(command, stdin=subprocess.PIPE, stderr=None, env=alone)

    async def _stop_when_idle(self) -> None:
        while self._running or time.monotonic() - self._last_use < _IDLE_SECONDS:  # noqa: ASYNC110
            await anyio.sleep(_IDLE_SECONDS / 2)
        await self._stop()

    async def _stop(self) -> None:
        while self._idle:
            await _end(self._idle.pop())


async def _end(process: Process) -> None:
    with anyio.CancelScope(shield=True), suppress(ProcessLookupError):
        process.kill()
        await process.aclose()


def serve() -> None:
    """Convert pages from standard input until it closes, which it does when the parent dies."""
    gc.set_threshold(30_000, 20, 20)
    with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while True:
            try:
                answer = pickle.dumps(_convert(*pickle.load(sys.stdin.buffer)))
            except OutriderError as error:
                answer = pickle.dumps((error.reason, error.message, error.hint, error.status))
            sys.stdout.buffer.write(len(answer).to_bytes(_LENGTH_BYTES) + answer)
            sys.stdout.buffer.flush()
