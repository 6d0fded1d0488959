"""Background work. A record that is due is the order for it, so no order is lost or outlives it."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from .part import Part
from .records import Record


@dataclass(frozen=True)
class Task(Part):
    """What is done with each due record whose kind is `name`, by some resident process."""

    name: str
    run: Callable[[Record], Awaitable[None]]
    """It has the record's lease, and runs again unless it deletes the record or moves its `due_at`.

    A process may be killed at any point, so it must be safe to repeat.
    """
    at_once: int = 16
    """The most that one process runs. Unless it is 0, an owner who has none may start one more."""
    per_owner: int = 4
    """The most that one process runs for a channel with a token."""

    def has_room(self, owner: str, running: Counter[str]) -> bool:
        """Say whether a process may start one, given how many it runs for each owner."""
        if not running[owner]:
            return self.at_once > 0
        return running.total() < self.at_once and (not owner or running[owner] < self.per_owner)


class Queue(Protocol):
    is_shared: bool = False
    """Other machines work on it too, so large work is worth splitting."""

    async def work(self, tasks: Sequence[Task]) -> None:
        """Call `attend` for each record as it comes due, until cancelled."""
        ...

    def wake(self) -> None:
        """Hear that this process has made a record due."""
        return

    async def depth(self, kinds: Sequence[str]) -> Mapping[str, int]:
        """Count the records of each kind that are due, and that nobody works on."""
        ...
