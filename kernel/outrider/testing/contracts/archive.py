"""What every archive must do."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from ... import (
    Address,
    Archive,
    Filter,
    MeasuredArchive,
    Page,
    PageDetails,
    PageUsage,
    Redirect,
    Scope,
    Source,
    Store,
    Version,
)
from .store import StorePart, files_with, whole

MINE, GUEST, SIGNED_IN, ALL = Scope(), Scope("guest"), Scope(access="login"), Filter()
DETAILS = PageDetails("http", extractor="html/1", links=["https://b.test/"], metadata={"a": 1})
WEIR = Page("https://a.test/weir", "Weirs", "A weir raises the river.", 100, 900, details=DETAILS)
PUMP = Page("https://b.test/pump", "Pumps", "水位计每年校准。", 200)
DAM = replace(WEIR, title="Dams", markdown="A dam holds the lake.", fetched_at=300)
OLD = Redirect(MINE, "", "https://a.test/old", WEIR.url, 500)
SOURCE = Source("text/html", b"<p>A weir raises the river.")


def kilobyte(name: str, version: int = 0) -> Page:
    return Page(
        f"https://a.test/{name}", name, f"{name} {version} ".ljust(1000, "x"), 100 + version
    )


async def history(archive: Archive, url: str, scope: Scope = MINE) -> list[str]:
    return [each.page.markdown for each in await whole(partial(archive.history, scope, url))]


async def titles(archive: Archive, where: Filter = ALL, scope: Scope = MINE) -> list[str]:
    return [page.title for page in await archive.newest(scope, where, 100)]


class ArchiveContract(StorePart):
    @pytest.fixture
    async def archive(self, store: Store) -> Archive:
        await store.archive.save(MINE, WEIR, redirect=OLD, source=SOURCE)
        await store.archive.save(MINE, PUMP)
        return store.archive

    async def test_a_page_comes_back_whole(self, archive: Archive, twin: Store) -> None:
        await archive.check(thorough=True)
        assert await twin.archive.page(MINE, WEIR.url) == WEIR
        assert await archive.page(MINE, WEIR.url, view="page") is None
        assert await archive.source(MINE, WEIR) == SOURCE
        assert await archive.pages(MINE, [WEIR.key, DAM.key]) == {WEIR.key: WEIR}
        stats = await archive.stats(MINE)
        assert (stats.urls, stats.snapshots, stats.oldest, stats.newest) == (2, 2, 100, 200)

    async def test_usage_counts_each_snapshot_of_an_address_once(self, archive: Archive) -> None:
        if not isinstance(archive, MeasuredArchive):
            pytest.skip("This archive is measured by its dump.")
        await archive.save(MINE, DAM)
        await archive.save(MINE, replace(WEIR, fetched_at=400))
        await archive.save(SIGNED_IN, replace(WEIR, markdown="Mine."))
        await archive.save(GUEST, kilobyte("guest"))
        weir = PageUsage(WEIR.url, "Weirs", 3, len(f"{WEIR.markdown}{DAM.markdown}Mine."), 400)
        pump = PageUsage(PUMP.url, "Pumps", 1, len(PUMP.markdown.encode()), 200)
        assert set(await whole(partial(archive.usage, "", ""))) == {weir, pump}
        assert await whole(partial(archive.usage, "", WEIR.url)) == [weir]
        assert await whole(partial(archive.usage, "", "https://a.test/W")) == []

    async def test_a_redirect_has_its_own_lifetime(self, archive: Archive) -> None:
        assert await archive.page(MINE, OLD.url) == replace(WEIR, fresh_until=OLD.fresh_until)

    async def test_old_snapshots_stay_and_a_repeat_adds_none(self, archive: Archive) -> None:
        await archive.save(MINE, DAM)
        await archive.save(MINE, DAM)
        assert await history(archive, WEIR.url) == [DAM.markdown, WEIR.markdown]
        [old] = await archive.snapshots(MINE, WEIR.content_hash[:8])
        assert (old.markdown, old.details.extractor) == (WEIR.markdown, "html/1")
        assert set(await whole(partial(archive.keys, MINE, ALL))) == {DAM.key, PUMP.key}

    async def test_the_last_save_wins_though_the_clock_was_set_back(self, archive: Archive) -> None:
        await archive.save(MINE, earlier := replace(DAM, fetched_at=50))
        assert await archive.page(MINE, WEIR.url) == earlier
        assert await history(archive, WEIR.url) == [DAM.markdown, WEIR.markdown]

    async def test_a_page_that_begins_to_redirect_keeps_its_history(self, archive: Archive) -> None:
        await archive.save(MINE, PUMP, redirect=replace(OLD, url=WEIR.url, target=PUMP.url))
        assert await history(archive, WEIR.url) == [PUMP.markdown, WEIR.markdown]
        assert await titles(archive) == ["Pumps"]
        await archive.save(MINE, DAM)
        assert await archive.page(MINE, WEIR.url) == DAM

    async def test_a_withdrawn_page_is_only_history(self, archive: Archive) -> None:
        await archive.save(MINE, replace(WEIR, view="page"))
        await archive.withdraw(MINE, [WEIR.url])
        for url, view in ((WEIR.url, ""), (WEIR.url, "page"), (OLD.url, "")):
            assert await archive.page(MINE, url, view) is None
        assert await titles(archive) == ["Pumps"]
        assert await history(archive, WEIR.url) == [WEIR.markdown]

    async def test_filters(self, archive: Archive) -> None:
        assert await titles(archive) == ["Pumps", "Weirs"]
        assert await titles(archive, Filter("*A.test*")) == ["Weirs"]
        assert await titles(archive, Filter("*_*")) == []
        assert await whole(partial(archive.keys, MINE, Filter(since=150))) == [PUMP.key]

    @pytest.mark.parametrize("other", [GUEST, SIGNED_IN])
    async def test_scopes_are_apart(self, archive: Archive, other: Scope) -> None:
        await archive.save(other, DAM, source=SOURCE)
        assert await archive.page(MINE, DAM.url) == WEIR
        assert await archive.page(other, OLD.url) is None
        assert await archive.snapshots(MINE, DAM.content_hash) == []
        assert await archive.source(MINE, DAM) is None
        assert await archive.pages(MINE, [DAM.key]) == {}
        assert await history(archive, DAM.url, other) == [DAM.markdown]

    async def test_changes_resume_from_any_position(self, archive: Archive) -> None:
        start = await archive.changes(MINE, "", 10)
        assert start.keys is None
        await archive.save(MINE, replace(PUMP, fetched_at=400))
        await archive.save(GUEST, DAM)
        assert (await archive.changes(MINE, start.position, 10)).keys == []
        await archive.save(MINE, DAM)
        await archive.save(MINE, retitled := replace(PUMP, title="Gauges"))
        first = await archive.changes(MINE, start.position, 1)
        rest = await archive.changes(MINE, first.position, 10)
        assert (first.more, rest.more) == (True, False)
        changed = {*(first.keys or ()), *(rest.keys or ())}
        assert changed == {WEIR.key, DAM.key, PUMP.key, retitled.key}

    async def test_no_other_archive_knows_a_position(
        self, archive: Archive, stranger: Store
    ) -> None:
        position = (await archive.changes(MINE, "", 10)).position
        for page in (WEIR, PUMP, DAM):
            await stranger.archive.save(MINE, page)
        assert (await archive.changes(MINE, position, 10)).keys == []
        assert (await stranger.archive.changes(MINE, position, 10)).keys is None

    async def test_the_longest_history_is_evicted_before_any_page(self, store: Store) -> None:
        archive = store.archive
        for page in (kilobyte("a"), kilobyte("a", 1), kilobyte("b")):
            await archive.save(MINE, page)
        for version in range(2, 30):
            assert await archive.save(MINE, kilobyte("clock", version), quota=8000) == []
        assert await titles(archive) == ["clock", "a", "b"]
        assert len(await history(archive, kilobyte("a").url)) == 2
        assert (await archive.stats(MINE)).size <= 8000

    async def test_an_owner_evicts_only_its_own_unpinned_pages(self, archive: Archive) -> None:
        await archive.pin("guest", "job", [kilobyte("0").content_hash])
        evicted = []
        for number in range(6):
            evicted += await archive.save(GUEST, kilobyte(str(number), number), quota=3500)
        assert await titles(archive, scope=GUEST) == ["5", "4", "0"]
        assert evicted == [kilobyte(name).url for name in "123"]
        assert await titles(archive) == ["Pumps", "Weirs"]
        await archive.pin("guest", "job", [])
        assert kilobyte("0").url in await archive.save(GUEST, kilobyte("6", 6), quota=3500)

    async def test_a_pin_keeps_an_old_snapshot_and_its_source(self, archive: Archive) -> None:
        await archive.pin("", "job", [WEIR.content_hash])
        await archive.save(MINE, DAM, quota=1)
        assert await history(archive, WEIR.url) == [DAM.markdown, WEIR.markdown]
        assert await archive.source(MINE, WEIR) == SOURCE

    async def test_addresses_cover_every_scope_view_and_redirect(self, archive: Archive) -> None:
        await archive.save(Scope(access="headers"), replace(kilobyte("hidden"), view="page"))
        await archive.withdraw(MINE, [PUMP.url])
        await archive.save(GUEST, kilobyte("theirs"))
        own = {Address(url, url) for url in (WEIR.url, PUMP.url, kilobyte("hidden").url)}
        redirect = Address(OLD.url, WEIR.url)
        assert set(await whole(partial(archive.addresses, "", ALL))) == own | {redirect}
        assert await whole(partial(archive.addresses, "", Filter("*/old"))) == [redirect]

    async def test_owners_are_those_with_pages(self, archive: Archive) -> None:
        await archive.save(Scope("guest", "login"), DAM)
        assert sorted(await whole(archive.owners)) == ["", "guest"]
        await archive.remove("guest", [DAM.url])
        assert await whole(archive.owners) == [""]

    async def test_removal_reaches_the_disk(self, archive: Archive, tmp_path: Path) -> None:
        secret = Page("https://c.test/zqxjkvw", "zqxjkvw", "The code is zqxjkvw. " * 999, 100)
        await archive.save(MINE, secret, redirect=replace(OLD, target=secret.url))
        await archive.save(MINE, replace(secret, markdown="Moved."))
        await archive.save(SIGNED_IN, replace(secret, view="page"))
        await archive.remove("guest", [secret.url])
        assert await archive.snapshots(MINE, secret.content_hash)
        await archive.remove("", [secret.url])
        assert await archive.snapshots(MINE, secret.content_hash) == []
        assert await archive.page(SIGNED_IN, secret.url, "page") is None
        assert files_with(tmp_path, "zqxjkvw") == []
        assert await titles(archive) == ["Pumps", "Weirs"]

    async def test_a_dump_loads_whole_and_twice(self, archive: Archive, stranger: Store) -> None:
        await archive.pin("", "job", [DAM.content_hash])
        await archive.save(MINE, replace(DAM, fetched_at=50), source=SOURCE)
        await archive.save(MINE, WEIR)
        await archive.save(GUEST, replace(DAM, view="page"))
        await archive.withdraw(MINE, [PUMP.url])
        entries = await whole(partial(archive.dump, None))
        assert len(entries) == 7
        assert len(await whole(partial(archive.dump, "guest"))) == 1
        for _ in range(2):
            await stranger.archive.load(entries)
        assert await whole(partial(stranger.archive.dump, None)) == entries

    async def test_a_load_replaces_nothing_newer(self, archive: Archive, stranger: Store) -> None:
        await stranger.archive.save(MINE, DAM)
        await stranger.archive.save(MINE, replace(PUMP, markdown="A draft.", fetched_at=10))
        await stranger.archive.load(await whole(partial(archive.dump, None)))
        assert await history(stranger.archive, WEIR.url) == [DAM.markdown, WEIR.markdown]
        assert await stranger.archive.page(MINE, PUMP.url) == PUMP

    async def test_a_merged_archive_dumps_its_current_page(
        self, store: Store, stranger: Store
    ) -> None:
        await store.archive.save(MINE, replace(DAM, fetched_at=200))
        confirmed = replace(WEIR, fetched_at=300)
        await store.archive.load([Version(MINE, confirmed, seen_at=100, order=100, current=True)])
        await stranger.archive.load(await whole(partial(store.archive.dump, None)))
        assert await stranger.archive.page(MINE, WEIR.url) == confirmed

    async def test_a_page_larger_than_the_quota_costs_no_other(self, archive: Archive) -> None:
        assert await archive.save(MINE, kilobyte("huge"), source=SOURCE, quota=500) == []
        assert await archive.save(MINE, DAM, quota=500) == [kilobyte("huge").url]
        assert await titles(archive) == ["Dams", "Pumps"]
