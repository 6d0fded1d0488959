"""Wait for the last pages of a search only while they could still be needed."""

from collections.abc import Awaitable, Callable, Sequence

import anyio

from .candidates import Candidate

# Pages that are merely queued for conversion arrive more often than this.
STALL_SECONDS = 0.9
_MOST_LATE_SHARE = 0.25


async def read_until_answered(
    candidates: Sequence[Candidate],
    read: Callable[[Candidate], Awaitable[None]],
    is_answered: Callable[[], Awaitable[bool]] | None,
) -> None:
    """Read all, but give up the last few once they stall and the others answer the question."""
    arrivals = anyio.Semaphore(0)

    async def read_one(candidate: Candidate) -> None:
        await read(candidate)
        arrivals.release()

    async with anyio.create_task_group() as group:
        for candidate in candidates:
            group.start_soon(read_one, candidate)
        for late in range(len(candidates), 0, -1):
            if is_answered and late <= _MOST_LATE_SHARE * len(candidates):
                with anyio.move_on_after(STALL_SECONDS):
                    await arrivals.acquire()
                    continue
                if await is_answered():
                    group.cancel_scope.cancel()
                    return
            await arrivals.acquire()
