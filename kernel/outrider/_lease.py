"""One holder at a time works on a record, whichever process it is in."""

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from ._contracts.records import Records
from ._errors import OutriderError, first_error

# How long work waits for a process that was killed.
LEASE_SECONDS = 15.0
_RENEWALS = 5
_RELEASE_SECONDS = 5.0


class Lease:
    def __init__(self, records: Records, owner: str, kind: str, key: str) -> None:
        self._records = records
        self._claim = (owner, kind, key, secrets.token_hex(8))
        self._ends = 0.0

    async def take(self) -> bool:
        asked = time.monotonic()
        if is_taken := await self._records.lease(*self._claim, LEASE_SECONDS):
            self._ends = asked + LEASE_SECONDS
        return is_taken

    async def _renew(self) -> None:
        """A store that is away for less than the lease lasts takes nothing from its holder."""
        while (left := self._ends - time.monotonic()) > 0:
            with anyio.move_on_after(left), suppress(OutriderError):
                await anyio.sleep(LEASE_SECONDS / _RENEWALS)
                if not await self.take():
                    break
        message = "The job was deleted, or another process took it over."
        raise OutriderError("conflict", message, "Call again.", status=409)

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Keep a lease that was taken, and give it up at the end. Its loss cancels the body."""
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._renew)
                yield
                group.cancel_scope.cancel()
        except ExceptionGroup as raised:
            raise first_error(raised) from None
        finally:
            with anyio.move_on_after(_RELEASE_SECONDS, shield=True), suppress(OutriderError):
                await self._records.release(*self._claim)
