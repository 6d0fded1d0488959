"""One task at a time works on a job, whichever process it is in."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from outrider import Host, OutriderError

from . import jobs, snapshots

# How long a job waits for a process that was killed.
LEASE_SECONDS = 15.0
_RETRY_SECONDS = 0.1
_CLEANUP_SECONDS = 5.0


class Lease:
    def __init__(self, host: Host, owner: str, job_id: str) -> None:
        self._host, self._owner, self._job_id = host, owner, job_id
        self._holder = secrets.token_hex(8)

    async def take(self) -> bool:
        records = self._host.store.records
        return await records.lease(
            self._owner, jobs.KIND, self._job_id, self._holder, LEASE_SECONDS
        )

    async def wait(self) -> None:
        while not await self.take():
            await jobs.load(self._host, self._owner, self._job_id)  # It may have been deleted.
            await anyio.sleep(_RETRY_SECONDS)

    async def _renew(self) -> None:
        while True:
            await anyio.sleep(LEASE_SECONDS / 3)
            if not await self.take():
                message = "The job was deleted, or another process took it over."
                raise OutriderError("conflict", message, "Call again.", status=409)

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Keep a lease that was taken; at the end give it up, with the pins no longer needed."""
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._renew)
                yield
                group.cancel_scope.cancel()
        finally:
            with anyio.move_on_after(_CLEANUP_SECONDS, shield=True):
                await snapshots.release_unneeded(self._host, self._owner, self._job_id)
                records = self._host.store.records
                await records.release(self._owner, jobs.KIND, self._job_id, self._holder)
