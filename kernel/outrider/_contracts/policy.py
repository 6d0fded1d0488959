"""Who calls, and what they may do."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from .part import Part

if TYPE_CHECKING:
    from .tool import Tool


@dataclass(frozen=True)
class Grant:
    owner: str = ""
    """Whose data the calls use: empty for the user's."""
    categories: Collection[str] | None = None
    """The categories of tools that are switched on; None for all."""
    online: bool = True

    def allows(self, tool: "Tool") -> bool:
        return self.categories is None or tool.category in self.categories


class Policy(Part, Protocol):
    """Decides for channels. The user's own calls are never put to it."""

    async def channel_of(self, token: str) -> str | None:
        """Return the channel that a token is bound to; None if it is not a channel's."""
        ...

    async def grant(self, channel: str) -> Grant:
        """Raise `not_found` for a channel that does not exist."""
        ...

    async def charge(self, channel: str, tool: "Tool") -> None:
        """Count a call that is about to run, or refuse it."""
        ...
