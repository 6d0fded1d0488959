"""What comes before a search: bring the index up to date, and list the pages that a filter keeps."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

import anyio
import anyio.lowlevel

from outrider import Call, Filter, Host, OutriderError, Scope, each_of

from ..pages import index_soon
from .indexer import Indexer

T = TypeVar("T")


@dataclass(frozen=True)
class Selection:
    keys: Collection[int] | None
    """Of the pages to search; None is all."""
    note: str | None
    """Why some pages are not searched."""


class Selector:
    """Selects once for searches that begin together, such as the two halves of a hybrid one."""

    def __init__(self, scope: Scope, where: Filter) -> None:
        self._scope, self._where = scope, where
        self._lock = anyio.Lock()
        self._selection: Selection | None = None
        self.has_begun = False

    async def run(self, call: Call, search: Callable[[Selection], Awaitable[T]]) -> T:
        """Search, and do so again if the index was found damaged."""

        async def attempt() -> T:
            try:
                return await search(await self._select(call))
            except OutriderError:
                self._selection = None
                raise

        return await call.host.shared(Indexer).repairing(attempt)

    async def _select(self, call: Call) -> Selection:
        await anyio.lowlevel.checkpoint()  # Searches that are about to begin may join.
        async with self._lock:
            self.has_begun = True
            if self._selection is None:
                note = await self._update(call)
                self._selection = Selection(await self._keys(call), note)
            return self._selection

    async def _update(self, call: Call) -> str | None:
        try:
            await call.host.shared(Indexer).update(self._scope, call.progress)
        except OutriderError as error:
            if error.reason != "disk_full":
                raise
            return "The disk is full, so pages that are not indexed yet were not searched."
        finally:
            index_soon(call.host, self._scope, changed=False)
        return None

    async def _keys(self, call: Call) -> Collection[int] | None:
        if self._where == Filter():
            return None
        read = partial(call.host.store.archive.keys, self._scope, self._where)
        return [key async for key in each_of(read)]


class Selectors:
    """Get it with `host.shared(Selectors)`."""

    def __init__(self, host: Host) -> None:
        self._latest: WeakValueDictionary[tuple[Scope, Filter], Selector] = WeakValueDictionary()

    def join(self, scope: Scope, where: Filter) -> Selector:
        """One that has begun is not joined: it may miss a page that was stored since."""
        selector = self._latest.get((scope, where))
        if selector is None or selector.has_begun:
            selector = self._latest[scope, where] = Selector(scope, where)
        return selector
