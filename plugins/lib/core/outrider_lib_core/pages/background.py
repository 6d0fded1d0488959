"""Have a resident process index what it stored. The indexer itself is imported only then."""

from outrider import Host, OutriderError, Scope

from .request import LOGIN

_QUIET_SECONDS = 0.4


class _Background:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.known: set[Scope] = set()
        self._behind: set[Scope] = set()
        self._running: set[Scope] = set()

    def wake(self, scope: Scope) -> None:
        self.known.add(scope)
        self._behind.add(scope)
        if scope not in self._running:
            self._running.add(scope)
            self._host.spawn(lambda: self._catch_up(scope))

    async def _catch_up(self, scope: Scope) -> None:
        try:
            await self._host.quiet(_QUIET_SECONDS)
            from ..index import Indexer

            indexer = self._host.shared(Indexer)
            while scope in self._behind:
                self._behind.discard(scope)
                await indexer.repairing(lambda: indexer.catch_up(scope))
        except OutriderError as error:
            self._host.log("info", "indexing waits for the next call", error=error.message)
        finally:
            self._running.discard(scope)


def index_soon(host: Host, scope: Scope, *, changed: bool = True) -> None:
    """Without a change, only the first call counts: an earlier process may have left work."""
    if host.resident and scope.access in ("", LOGIN):
        background = host.shared(_Background)
        if changed or scope not in background.known:
            background.wake(scope)
