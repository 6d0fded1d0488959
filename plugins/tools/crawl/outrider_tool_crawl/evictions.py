"""What a crawl's pages pushed out of the store: older pages, or its own."""

from collections.abc import Iterable, Sequence
from functools import partial

from outrider import Archive, Filter, Page, Scope, each_of


class Evictions:
    def __init__(self, archive: Archive, scope: Scope) -> None:
        self._archive, self._scope = archive, scope
        self._read: set[str] = set()
        self._evicted: set[str] = set()
        self.lost: set[str] = set()
        """The crawl's own pages that are no longer stored."""

    @property
    def older_pages(self) -> int:
        return len(self._evicted - self._read)

    async def note(self, url: str, evicted: Sequence[str]) -> None:
        self._read.add(url)
        self._evicted.update(evicted)
        # An address may have been evicted before the crawl stored it anew, or in another view.
        await self._check({url, *evicted} & self._read & self._evicted)

    async def recount(self, pages: Iterable[Page]) -> None:
        """Other calls evict pages too."""
        keys = {key async for key in each_of(partial(self._archive.keys, self._scope, Filter()))}
        self.lost = set()
        await self._check([page.url for page in pages if page.key not in keys])

    async def _check(self, urls: Iterable[str]) -> None:
        for url in urls:
            if await self._archive.page(self._scope, url) is None:
                self.lost.add(url)
