"""Have what a resident process stored indexed. The indexer itself is imported only then.

On a shared queue that is a task for any worker. Otherwise the process does it between its calls:
another one on this machine would not know when to yield to them.
"""

import time

import anyio

from outrider import Host, OutriderError, Record, Scope, new_version

from .request import LOGIN

_KIND = "index"
_QUIET_SECONDS = 0.4
# Pages that are stored within this time share one order.
_ORDER_SECONDS = 2.0
# An order expires, so that it is never exported.
_ORDER_TTL = 30 * 86400.0


async def _catch_up(host: Host, scope: Scope, *, yielding: bool) -> None:
    from ..index import Indexer

    indexer = host.shared(Indexer)
    await indexer.repairing(lambda: indexer.catch_up(scope, yielding=yielding))


async def run_due(host: Host, order: Record) -> None:
    # Wait for the pages that share this order, in case their process is killed before its next.
    shared_for = (order.due_at or 0) + _ORDER_SECONDS - time.time()
    await anyio.sleep(max(shared_for, 0))
    # A busy server that yielded would hold the lease for good, while workers stood idle.
    await _catch_up(host, Scope(order.owner, order.value["access"]), yielding=False)
    # An order that was renewed meanwhile stays, and runs again.
    await host.store.records.delete(order.owner, order.kind, order.key, order.version)


async def _order(host: Host, scope: Scope) -> None:
    key, value = scope.access or "public", {"access": scope.access}
    order = Record(scope.owner, _KIND, key, value, new_version(), due_at=time.time())
    await host.store.records.write(order, None, _ORDER_TTL)
    host.queue.wake()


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
            self._host.spawn(lambda: self._run(scope))

    async def _run(self, scope: Scope) -> None:
        try:
            while scope in self._behind:
                if self._host.queue.is_shared:
                    self._behind.discard(scope)
                    await _order(self._host, scope)
                    await anyio.sleep(_ORDER_SECONDS)
                else:
                    await self._host.quiet(_QUIET_SECONDS)
                    self._behind.discard(scope)
                    await _catch_up(self._host, scope, yielding=True)
        except OutriderError as error:
            self.known.discard(scope)
            self._host.log("info", "indexing waits for the next call", error=error.message)
        finally:
            self._running.discard(scope)


def index_soon(host: Host, scope: Scope, *, changed: bool = True) -> None:
    """Without a change, only the first call counts: an earlier process may have left work."""
    if host.resident and scope.access in ("", LOGIN):
        background = host.shared(_Background)
        if changed or scope not in background.known:
            background.wake(scope)
