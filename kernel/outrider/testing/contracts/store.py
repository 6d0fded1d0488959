"""What every store must do."""

from collections.abc import AsyncIterator
from pathlib import Path

import anyio
import pytest

from ... import Filter, Page, Scope, Store
from .. import loopback_host

MINE, EVERYTHING = Scope(), Filter()
WEIR = Page("https://a.test/weir", "Weirs", "Intro.\n\n## Flow\n\nA weir raises the river.", 100)
PUMP = Page(
    "https://b.test/pump", "Pumps", "Set max_connections on the pump. 水位计每年校准。", 200
)


@pytest.mark.anyio
class StoreContract:
    """Set `name` to that of an installed store."""

    name: str

    @pytest.fixture
    def anyio_backend(self) -> str:
        return "asyncio"

    @pytest.fixture
    async def store(self, tmp_path: Path) -> AsyncIterator[Store]:
        async with loopback_host(tmp_path, store=self.name) as host:
            await host.store.save(MINE, WEIR, alias="https://a.test/old")
            await host.store.save(MINE, PUMP)
            await self.warm(host.store)
            yield host.store

    async def warm(self, store: Store) -> None:
        """Bring a store that loads its index late into that state."""

    async def found(self, store: Store, query: str, where: Filter = EVERYTHING) -> list[str]:
        return [match.page.url for match in await store.keyword(MINE, query, where, 10)]

    async def test_a_page_comes_back_whole(self, store: Store) -> None:
        assert await store.page(MINE, WEIR.url) == WEIR
        assert await store.page(MINE, "https://a.test/old") == WEIR
        assert await store.page(MINE, WEIR.url, view="page") is None
        assert (await store.stats(MINE))["total_urls"] == 2

    async def test_old_snapshots_stay_but_are_not_searched(self, store: Store) -> None:
        changed = Page(WEIR.url, "Dams", "A dam holds the lake.", 300)
        await store.save(MINE, changed)
        await store.save(MINE, changed)
        history = await store.history(MINE, WEIR.url)
        assert [page.content_hash for page in history] == [changed.content_hash, WEIR.content_hash]
        assert (await store.snapshots(MINE, WEIR.content_hash[:8]))[0].markdown == WEIR.markdown
        assert await self.found(store, "river") == []
        assert await self.found(store, "lakes") == [WEIR.url]

    async def test_an_older_copy_never_replaces_a_newer(self, store: Store) -> None:
        await store.save(MINE, Page(WEIR.url, "Weirs", "A draft.", 50))
        assert await store.page(MINE, WEIR.url) == WEIR

    @pytest.mark.parametrize(
        "query", ["max_connections", "水位", "What is on the pump?", 'pump" OR (NOT) NEAR* -x:']
    )
    async def test_queries_are_plain_text(self, store: Store, query: str) -> None:
        assert await self.found(store, query) == [PUMP.url]

    async def test_a_match_is_a_span_of_its_page(self, store: Store) -> None:
        [match] = await store.keyword(MINE, "raising rivers", EVERYTHING, 10)
        assert match.page.markdown[match.start : match.end] == "A weir raises the river."

    async def test_filters(self, store: Store) -> None:
        assert await self.found(store, "weir pump", Filter("*A.test*")) == [WEIR.url]
        assert await self.found(store, "weir pump", Filter(since=150)) == [PUMP.url]
        assert await store.urls(MINE, Filter("*_*")) == []
        assert await store.urls(MINE, EVERYTHING) == [PUMP.url, WEIR.url]

    @pytest.mark.parametrize("other", [Scope("guest"), Scope(access="login")])
    async def test_shelves_are_apart(self, store: Store, other: Scope) -> None:
        secret = Page("https://c.test/", "Payroll", "The payroll is late.", 100)
        await store.save(other, secret)
        assert await store.page(MINE, secret.url) is None
        assert await store.snapshots(MINE, secret.content_hash) == []
        assert await self.found(store, "payroll") == []
        matches = await store.keyword(other, "payroll weir", EVERYTHING, 10)
        assert [match.page.url for match in matches] == [secret.url]

    async def test_removal_reaches_the_disk(self, store: Store, tmp_path: Path) -> None:
        await store.save(MINE, Page("https://c.test/", "Note", "The code is zqxjkvw.", 100))
        assert await self.found(store, "zqxjkvw")
        assert await store.remove("guest", EVERYTHING) == 0
        assert await store.remove("", Filter("*c.test*")) == 1
        files = [file async for file in anyio.Path(tmp_path).rglob("*") if await file.is_file()]
        assert [file for file in files if b"zqxjkvw" in await file.read_bytes()] == []
        assert await self.found(store, "zqxjkvw weir") == [WEIR.url]

    async def test_records(self, store: Store) -> None:
        async with anyio.create_task_group() as group:
            for _ in range(20):
                group.start_soon(
                    store.update, "", "n", "k", lambda r: {"n": r["n"] + 1 if r else 1}
                )
        await store.put("guest", "n", "k", {"n": 0})
        await store.put("", "n", "gone", {"n": -1}, ttl=-1)
        assert await store.records("", "n") == [{"n": 20}]
        assert await store.records(None, "n") == [{"n": 20}, {"n": 0}]
        await store.forget("guest")
        assert await store.get("guest", "n", "k") is None
