"""The limit on tool calls in flight, shared by every transport on the port."""

from collections.abc import Iterator
from contextlib import contextmanager

from outrider import Host, OutriderError

from . import MAX_IN_FLIGHT

_RETRY_SECONDS = 5


class Slots:
    def __init__(self, host: Host) -> None:
        self._most = self._free = max(host.settings[MAX_IN_FLIGHT], 1)

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free:
            raise OutriderError(
                "too_many_requests",
                f"The server is running {self._most} calls already.",
                f"Try again in {_RETRY_SECONDS} s, or run `outrider config set max_in_flight N`.",
                status=429,
                details={"retry_after": _RETRY_SECONDS},
            )
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1
