"""Who calls, and what they may do."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, Self

from .part import Part

if TYPE_CHECKING:
    from .tool import Tool


@dataclass(frozen=True)
class Caller:
    """Who makes a call. On the server's port, `caller_of` gives it."""

    channel: str
    """Empty for none."""
    is_admin: bool
    token: str = field(default="", repr=False)
    """The channel's token, if the caller came by it. Its calls stop when it is revoked."""

    def __post_init__(self) -> None:
        if not (self.is_admin or self.channel):
            raise ValueError("Only the admin calls without a channel.")

    @classmethod
    def user(cls, channel: str = "") -> Self:
        """The person who started this process, in one of their channels or in none."""
        return cls(channel, is_admin=True)


@dataclass(frozen=True)
class Grant:
    owner: str = ""
    """Whose data the calls use: empty for the user's."""
    categories: Collection[str] | None = None
    """The categories of tools that are switched on; None for all."""
    online: bool = True
    always_counted: Collection[str] | None = None
    """The categories whose calls are charged at their start; None for all.

    Any other call is charged when it first goes out, and not at all if it never does.
    """
    token_hash: str | None = field(default=None, repr=False)
    """The `content_hash` of its token, or empty. With None, its jobs outlive their token."""

    def always_counts(self, tool: "Tool") -> bool:
        return self.always_counted is None or tool.category in self.always_counted

    def allows(self, tool: "Tool") -> bool:
        if self.categories is None:
            return True
        return any(each in self.categories for each in (tool.category, *tool.other_categories))


class Policy(Part, Protocol):
    """Decides for channels. The user's own calls are never put to it."""

    async def channel_of(self, token: str) -> str | None:
        """Return the channel that a token is bound to; None if it is not a channel's."""
        ...

    async def grant(self, channel: str) -> Grant:
        """Raise `not_found` for a channel that does not exist. Asked again while a call runs."""
        ...

    async def charge(self, channel: str, tool: "Tool") -> None:
        """Count a call, or refuse it. Asked at most once for each."""
        ...

    async def release(self, channel: str, owner: str) -> None:
        """Hear that a piece of the channel's work has ended, and will write no more."""
        return
