"""Some sites turn a plain client away by cutting its connection, or by never answering."""

from dataclasses import replace

import anyio

from outrider import ConnectionDroppedError, FetchTier, OutriderError, Reply, Visit

_REFUSALS = (403, 429, 503)


async def first_reply(plain: FetchTier, backup: FetchTier, visit: Visit) -> tuple[FetchTier, Reply]:
    """Ask `plain`, and `backup` too if that is cut off or hears nothing.

    The silent request goes on, so that a site that is merely slow loses no time.
    """
    needs_backup = anyio.Event()
    winner: tuple[FetchTier, Reply] | None = None
    failure: OutriderError | None = None

    async def ask_backup() -> None:
        nonlocal winner
        await needs_backup.wait()
        try:
            reply = await backup.fetch(visit)
        except OutriderError:
            return
        winner = backup, reply
        # A slow site's refusal of the second client says nothing about the first.
        if failure or reply.status not in _REFUSALS:
            group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        group.start_soon(ask_backup)
        request = replace(visit.request, on_silence=needs_backup.set)
        try:
            winner = plain, await plain.fetch(replace(visit, request=request))
        except OutriderError as error:
            failure = error
        if isinstance(failure, ConnectionDroppedError) and winner is None:
            needs_backup.set()
        else:
            group.cancel_scope.cancel()
    if winner is None:
        assert failure
        raise failure
    return winner
