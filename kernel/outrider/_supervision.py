"""Stop a channel's work when the channel loses the right to it, whichever process took that."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from ._errors import OutriderError, first_error
from ._network import Permit, holding

_POLL_SECONDS = 0.25
_RELEASE_SECONDS = 30


async def _poll(permit: Permit) -> None:
    await permit.used.wait()
    while permit.error is None:
        await anyio.sleep(_POLL_SECONDS)
        try:
            await permit.check()
        except OutriderError as error:
            # A store that is busy for a moment has not taken anything away.
            if error.status < 500:
                message = f"The call was stopped. {error.message}"
                permit.stop(OutriderError(error.reason, message, error.hint, status=error.status))


@asynccontextmanager
async def supervise(permit: Permit, *, once_used: bool = False) -> AsyncIterator[None]:
    """Raise what stopped the body. With `once_used`, only its first request starts the checks."""
    if not once_used:
        permit.used.set()
    failure: BaseException | None = None
    try:
        async with anyio.create_task_group() as group:
            group.start_soon(_poll, permit)
            with holding(permit):
                yield
            group.cancel_scope.cancel()
    except ExceptionGroup as raised:
        failure = first_error(raised)
    finally:
        with anyio.move_on_after(_RELEASE_SECONDS, shield=True):
            await permit.release()
    if failure := permit.error or failure:
        raise failure
