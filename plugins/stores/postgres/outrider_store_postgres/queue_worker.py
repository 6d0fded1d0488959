"""PgQueuer's worker, which takes only what this process has room for."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from datetime import timedelta

import anyio
from pgqueuer import Job, QueueManager
from pgqueuer.domain.types import Channel, JobId, QueueEntrypoint
from pgqueuer.models import Context

from outrider import Host, Task, attend, first_error

from .columns import unescape
from .database import Database
from .queue_driver import Driver
from .queue_schema import ENTRYPOINTS, engine_queries

# Together they are a lease: by then the entry of a killed worker has been picked again.
HEARTBEAT_SECONDS, POLL_SECONDS = 10.0, 5.0
_RETRY_SECONDS = 1.0
_STOP_SECONDS = 5.0


def _kind_and_owner(entrypoint: str) -> tuple[str, str]:
    kind, _, owner = unescape(entrypoint).partition(" ")
    return kind, owner


class Worker(QueueManager):
    """Each kind has an entrypoint for each owner, so an owner at its limit holds up no other."""

    def __init__(self, host: Host, database: Database, tasks: Sequence[Task]) -> None:
        self._host, self._driver = host, Driver(host, database)
        self._tasks = {task.name: task for task in tasks}
        self._picked: dict[JobId, tuple[str, str]] = {}
        queries = engine_queries(self._driver)
        super().__init__(queries, Channel(queries.qbe.settings.channel))
        self.shutdown = self._driver.shutdown

    async def work(self) -> None:
        # In a task of its own, since PgQueuer's clean-up cannot run in a cancelled scope.
        running = asyncio.create_task(
            self.run(
                batch_size=1,
                dequeue_timeout=timedelta(seconds=POLL_SECONDS),
                heartbeat_timeout=timedelta(seconds=HEARTBEAT_SECONDS),
                log_aggregation_interval=timedelta(0),
            )
        )
        try:
            await asyncio.shield(running)
        finally:
            self.shutdown.set()
            for context in self.job_context.values():
                context.cancellation.cancel()
            with anyio.move_on_after(_STOP_SECONDS, shield=True):
                await asyncio.gather(running, return_exceptions=True)

    async def fetch_jobs(
        self, batch_size: int, global_concurrency_limit: int | None, heartbeat_timeout: timedelta
    ) -> AsyncGenerator[Job, None]:
        for row in await self._driver.fetch(ENTRYPOINTS):
            name = row["entrypoint"]
            if name not in self.entrypoint_registry and _kind_and_owner(name)[0] in self._tasks:
                self.entrypoint(name, accepts_context=True)(self._attend)
        jobs = super().fetch_jobs(batch_size, global_concurrency_limit, heartbeat_timeout)
        async for job in jobs:
            self._picked[job.id] = _kind_and_owner(job.entrypoint)
            yield job

    def entrypoints_below_capacity_limits(self) -> set[QueueEntrypoint]:
        self._picked = {job: at for job, at in self._picked.items() if job in self.job_context}
        running: dict[str, Counter[str]] = {kind: Counter() for kind in self._tasks}
        for kind, owner in self._picked.values():
            running[kind][owner] += 1

        def has_room(entrypoint: str) -> bool:
            kind, owner = _kind_and_owner(entrypoint)
            return self._tasks[kind].has_room(owner, running[kind])

        return set(filter(has_room, self.entrypoint_registry))

    async def _attend(self, job: Job, context: Context) -> None:
        """However this ends, the entry is deleted, and a trigger replaces it if need be."""
        if self.shutdown.is_set():
            return
        kind, owner = _kind_and_owner(job.entrypoint)
        key = unescape((job.payload or b"").decode())
        with context.cancellation:
            try:
                await attend(self._host, self._tasks[kind], owner, key)
            except Exception as raised:
                error = type(first_error(raised)).__name__
                self._host.log("info", "a task was interrupted", task=kind, error=error)
                await anyio.sleep(_RETRY_SECONDS)  # It may still be due, and must not spin.
