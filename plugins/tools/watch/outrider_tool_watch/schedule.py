"""Run what is due. Every server does, and a lease decides which of them gets each check."""

import time
from collections import defaultdict
from dataclasses import replace

import anyio
from anyio.abc import TaskGroup

from outrider import Call, Host, OutriderError, Record, first_error

from . import jobs
from .jobs import Job
from .lease import Lease

# Another process may add a job at any time, or die with one.
POLL_SECONDS = 10.0
# A job that could not run, as when its channel is switched off, is tried again after this.
RETRY_SECONDS = 60.0
_START_SECONDS = 1.0
_PER_OWNER = 4


async def _call_for(host: Host, job: Job) -> Call:
    """A job obeys its channel. One that outlives its channel belongs to the user, if to anyone."""
    try:
        return replace(await host.call_for(job.channel, "watch"), owner=job.owner)
    except OutriderError as error:
        if job.owner or error.reason != "not_found":
            raise
        return await host.call_for("", "watch")


async def _work(host: Host, job: Job) -> None:
    from .check import check
    from .webhooks import deliver

    call = await _call_for(host, job)
    if not call.online:
        raise OutriderError("network_off", "The job's channel may not go out.", status=403)
    async with host.supervised(call):
        if job.is_check_due:
            job = (await check(call, job)).job
        if job.has_webhook and job.deliver_at <= time.time():
            await deliver(call, job)
        # A job from an older store has its due time only in its value.
        await jobs.update(host, job, lambda stored: stored)


async def attend(host: Host, record: Record) -> None:
    """Do what is due of a job, unless another task has it."""
    lease = Lease(host, record.owner, record.key)
    if not await lease.take():
        return
    async with lease.held():
        try:
            await _work(host, await jobs.load(host, record.owner, record.key))
        except Exception as raised:
            error = first_error(raised)
            level = "info" if isinstance(error, OutriderError) else "error"
            host.log(level, "a watch could not run", job=record.key, error=type(error).__name__)
            later = time.time() + RETRY_SECONDS
            await host.store.records.update(
                record.owner, jobs.KIND, record.key, lambda value: value, due_at=lambda _: later
            )


class _Scheduler:
    """Each owner has places of its own, and nothing waits for a running job."""

    def __init__(self, host: Host, tasks: TaskGroup) -> None:
        self._host, self._tasks = host, tasks
        self._running: dict[str, set[str]] = defaultdict(set)
        self._place_freed = anyio.Event()

    async def _run(self, record: Record) -> None:
        try:
            await attend(self._host, record)
        except Exception as raised:
            error = type(first_error(raised)).__name__
            self._host.log("info", "a watch was interrupted", job=record.key, error=error)
            await anyio.sleep(POLL_SECONDS)  # It may still be due, and must not spin.
        self._running[record.owner].discard(record.key)
        self._place_freed.set()

    async def _start_due(self) -> float:
        """Return when to look again."""
        now = time.time()
        wake_at = now + POLL_SECONDS
        for record in await self._host.store.records.due(jobs.KIND, wake_at, _PER_OWNER):
            running = self._running[record.owner]
            if record.due_at and record.due_at > now:
                wake_at = min(wake_at, record.due_at)
            elif record.key not in running and len(running) < _PER_OWNER:
                running.add(record.key)
                self._tasks.start_soon(self._run, record)
        return wake_at

    async def turn(self) -> None:
        self._place_freed = anyio.Event()
        try:
            wait = await self._start_due() - time.time()
        except OutriderError as error:
            self._host.log("info", "watches wait for the store", error=error.message)
            wait = POLL_SECONDS
        with anyio.move_on_after(min(wait, POLL_SECONDS)):
            await self._place_freed.wait()


async def keep_watch(host: Host) -> None:
    await anyio.sleep(_START_SECONDS)
    async with anyio.create_task_group() as tasks:
        scheduler = _Scheduler(host, tasks)
        while True:
            await scheduler.turn()
