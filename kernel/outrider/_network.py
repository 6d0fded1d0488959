"""Whether running work may use the network, and at what cost. The client and the guard ask."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import anyio
from anyio.lowlevel import checkpoint

from ._errors import OutriderError

_online = ContextVar("online", default=True)
_permit: ContextVar["Permit | None"] = ContextVar("permit", default=None)


class Permit:
    """Lets one piece of a channel's work run, until it is stopped.

    Work is stopped by cancellation and not by an error, which a tool could take for a site's
    failure. What a call spawns has that call's permit as its `parent`, and shares its charge.
    """

    def __init__(
        self,
        check: Callable[[], Awaitable[None]],
        release: Callable[[], Awaitable[None]],
        charge: Callable[[], Awaitable[None]] | None = None,
        parent: "Permit | None" = None,
    ) -> None:
        self.check, self.release = check, release
        self.scope = anyio.CancelScope()
        self.error: OutriderError | None = None
        self.used = anyio.Event()
        self.has_ended = False
        self._charge, self._parent = charge, parent
        self._paying = anyio.Lock()

    def stop(self, error: OutriderError) -> None:
        self.error = self.error or error
        self.scope.cancel()
        # What stops spawned work is true of its call too, which must not answer without it.
        if self._parent and self._parent.check is self.check:
            self._parent.stop(error)

    async def pay(self) -> None:
        """Charge the call, unless that is done. A refusal stops it."""
        if self._parent:
            await self._parent.pay()
            if self._parent.error:
                self.stop(self._parent.error)
        async with self._paying:
            if self._charge:
                try:
                    # Cut short, it might be counted now and again at the next request.
                    with anyio.CancelScope(shield=True):
                        await self._charge()
                except OutriderError as error:
                    self.stop(error)
                self._charge = None


def current_permit() -> Permit | None:
    permit = _permit.get()
    # A shared part, such as a browser's driver, keeps the context of the call that started it.
    return None if permit is None or permit.has_ended else permit


def network_off() -> OutriderError:
    message = "This needs the network, and the `web` tools are switched off for this channel."
    return OutriderError(
        "network_off", message, "Switch `web` on, or use stored pages.", status=403
    )


def require_network() -> None:
    """Refuse early what could not go out. It counts nothing."""
    if not _online.get():
        raise network_off()


async def use_network() -> None:
    """Come before anything goes out: it counts a channel's call, once."""
    require_network()
    if permit := current_permit():
        permit.used.set()
        await permit.pay()
        if permit.error:
            await checkpoint()
            raise permit.error


@contextmanager
def network(*, online: bool) -> Iterator[None]:
    before = _online.set(online)
    try:
        yield
    finally:
        _online.reset(before)


@contextmanager
def holding(permit: Permit) -> Iterator[None]:
    before = _permit.set(permit)
    try:
        with permit.scope:
            yield
    finally:
        permit.has_ended = True
        _permit.reset(before)
