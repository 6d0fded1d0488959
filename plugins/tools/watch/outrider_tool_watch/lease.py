"""One task at a time works on a job, and leaves only the pins that the job still needs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from outrider import Host, Lease

from . import jobs, snapshots

_RETRY_SECONDS = 0.1
_CLEANUP_SECONDS = 5.0


@asynccontextmanager
async def releasing_pins(host: Host, owner: str, job_id: str) -> AsyncIterator[None]:
    """The caller holds the job's lease."""
    try:
        yield
    finally:
        with anyio.move_on_after(_CLEANUP_SECONDS, shield=True):
            await snapshots.release_unneeded(host, owner, job_id)


@asynccontextmanager
async def leased(host: Host, owner: str, job_id: str) -> AsyncIterator[None]:
    """Wait for the job's lease, and hold it."""
    lease = Lease(host.store.records, owner, jobs.KIND, job_id)
    while not await lease.take():
        await jobs.load(host, owner, job_id)  # It may have been deleted.
        await anyio.sleep(_RETRY_SECONDS)
    async with lease.held(), releasing_pins(host, owner, job_id):
        yield
