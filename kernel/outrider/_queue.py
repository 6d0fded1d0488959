"""The queue of a store that brings none: each process looks for due records itself."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup

from ._contracts.queue import Queue, Task
from ._contracts.records import Record, new_version
from ._errors import OutriderError, first_error
from ._lease import Lease

if TYPE_CHECKING:
    from ._host import Host

START_SECONDS = 1.0
# Another process may add work at any time, or die with some.
POLL_SECONDS = 5.0
# Work that could not run, as when its channel is switched off, is tried again after this.
RETRY_SECONDS = 60.0
_MAX_COUNTED = 10_000


async def attend(host: "Host", task: Task, owner: str, key: str) -> None:
    """Run a task on its record, unless that is gone, no longer due, or another's to work on."""
    records = host.store.records
    lease = Lease(records, owner, task.name, key)
    if not await lease.take():
        return
    async with lease.held():
        record = await records.read(owner, task.name, key)
        if record is None or record.due_at is None or record.due_at > time.time():
            return
        try:
            await task.run(record)
        except Exception as raised:
            error = first_error(raised)
            if isinstance(error, OutriderError) and error.reason == "store_unavailable":
                raise error from None
            level = "info" if isinstance(error, OutriderError) else "error"
            host.log(level, "a task failed", task=task.name, key=key, error=type(error).__name__)
            await _postpone(host, record)


async def _postpone(host: "Host", failed: Record) -> None:
    records, now = host.store.records, time.time()
    record = await records.read(failed.owner, failed.kind, failed.key)
    # The task may have set a later time before it failed.
    if record and record.due_at is not None and record.due_at < now + RETRY_SECONDS:
        later = replace(record, version=new_version(), due_at=now + RETRY_SECONDS)
        await records.write(later, record.version, record.expires_at and record.expires_at - now)


class RecordQueue(Queue):
    def __init__(self, host: "Host") -> None:
        self._host = host
        self._running: set[tuple[str, str, str]] = set()
        self._woken = anyio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def depth(self, kinds: Sequence[str]) -> Mapping[str, int]:
        due = self._host.store.records.due
        return {kind: len(await due(kind, time.time(), _MAX_COUNTED)) for kind in kinds}

    async def work(self, tasks: Sequence[Task]) -> None:
        tasks = [task for task in tasks if task.at_once > 0]
        with anyio.move_on_after(START_SECONDS):
            await self._woken.wait()
        async with anyio.create_task_group() as group:
            while True:
                self._woken, wake_at = anyio.Event(), time.time() + POLL_SECONDS
                try:
                    for task in tasks:
                        wake_at = await self._start_due(group, task, wake_at)
                except OutriderError as error:
                    self._host.log("info", "tasks wait for the store", error=error.message)
                with anyio.move_on_after(min(wake_at - time.time(), POLL_SECONDS)):
                    await self._woken.wait()

    async def _start_due(self, group: TaskGroup, task: Task, wake_at: float) -> float:
        """Return when to look again."""
        for record in await self._host.store.records.due(task.name, wake_at, task.at_once):
            place = (task.name, record.owner, record.key)
            if record.due_at and record.due_at > time.time():
                wake_at = min(wake_at, record.due_at)
            elif place not in self._running and self._has_room(task, record.owner):
                self._running.add(place)
                group.start_soon(self._run, task, record)
        return wake_at

    def _has_room(self, task: Task, owner: str) -> bool:
        running = Counter(whose for kind, whose, _ in self._running if kind == task.name)
        return task.has_room(owner, running)

    async def _run(self, task: Task, record: Record) -> None:
        try:
            await attend(self._host, task, record.owner, record.key)
        except Exception as raised:
            error = type(first_error(raised)).__name__
            self._host.log("info", "a task was interrupted", task=task.name, error=error)
            await anyio.sleep(POLL_SECONDS)  # It may still be due, and must not spin.
        self._running.discard((task.name, record.owner, record.key))
        self.wake()
