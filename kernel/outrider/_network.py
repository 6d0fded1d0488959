"""Whether the running call may use the network. The client checks it for every plugin."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ._errors import OutriderError

_online = ContextVar("online", default=True)


def require_network() -> None:
    if not _online.get():
        message = "This needs the network, and the `web` tools are switched off for this channel."
        raise OutriderError(
            "network_off", message, "Switch `web` on, or use stored pages.", status=403
        )


@contextmanager
def network(*, online: bool) -> Iterator[None]:
    before = _online.set(online)
    try:
        yield
    finally:
        _online.reset(before)
