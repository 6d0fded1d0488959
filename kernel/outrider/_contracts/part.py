"""What every object that a hook returns has in common."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol


class Part(Protocol):
    name: str
    priority: int = 50
    """Lower goes first."""

    def lacks(self) -> str | None:
        """Name what is missing (a key, a browser) and how to get it; None when able to work."""
        return None

    async def install(self) -> None:
        """Download what it lacks, if that can be done, however long it takes."""
        return


@dataclass(frozen=True)
class Worker(Part):
    """Background work that runs for as long as a server does."""

    name: str
    run: Callable[[], Awaitable[object]]
