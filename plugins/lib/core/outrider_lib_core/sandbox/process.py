"""One worker, as its parent sees it."""

import json
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any, Self

import anyio
import psutil
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from outrider import Json

from . import worker
from .limits import MB, LimitError, Limits

_START_SECONDS = 60
_POLL_SECONDS = 0.02
_MAX_ANSWER = 256 * MB
_GONE = (anyio.IncompleteRead, anyio.BrokenResourceError, ConnectionError, psutil.NoSuchProcess)


class Worker:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._input = process.stdin
        self._output = BufferedByteReceiveStream(process.stdout)
        self._usage: psutil.Process | None = None
        self.last_use = time.monotonic()
        self.idle_memory = 0
        """The most that any of its jobs has allowed it to keep."""

    @classmethod
    async def start(cls) -> Self:
        command = [sys.executable, "-P", "-c", f"import {worker.__name__} as w; w.serve()"]
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return cls(await anyio.open_process(command, stderr=subprocess.DEVNULL, env=env))

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    @property
    def memory(self) -> int:
        with suppress(psutil.NoSuchProcess):
            if self._usage:
                return int(self._usage.memory_info().rss)
        return 0

    async def call(self, function: str, arguments: tuple[Any, ...], limits: Limits) -> Json:
        """Return the worker's answer. After any exception, the worker must be killed."""
        try:
            with anyio.fail_after(_START_SECONDS):
                await self._input.send(pickle.dumps((function, limits, pickle.dumps(arguments))))
                started = await self._receive(limits)
            if "pid" not in started:
                return started
            # On Windows, the process that we started only launches the one that works.
            self._usage = self._usage or psutil.Process(started["pid"])
            answer = await self._supervise(limits)
        except _GONE:
            raise LimitError("crash", limits) from None
        if "out_of_memory" in answer:
            raise LimitError("memory", limits)
        self.last_use = time.monotonic()
        return answer

    async def _supervise(self, limits: Limits) -> Json:
        deadline, ceiling = time.monotonic() + limits.seconds, self.memory + limits.memory
        while True:
            # The stream keeps what it has read, so a wait that is cut short loses nothing.
            with anyio.move_on_after(_POLL_SECONDS):
                header = await self._output.receive_exactly(worker.LENGTH_BYTES)
                break
            if self.memory > ceiling:
                raise LimitError("memory", limits)
            if time.monotonic() > deadline:
                raise LimitError("time", limits)
        return await self._receive_body(header, limits)

    async def _receive(self, limits: Limits) -> Json:
        header = await self._output.receive_exactly(worker.LENGTH_BYTES)
        return await self._receive_body(header, limits)

    async def _receive_body(self, header: bytes, limits: Limits) -> Json:
        size = int.from_bytes(header)
        if size > _MAX_ANSWER:
            raise LimitError("memory", limits)
        answer: Json = json.loads(await self._output.receive_exactly(size))
        return answer

    async def kill(self) -> None:
        with anyio.CancelScope(shield=True):
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.aclose()
