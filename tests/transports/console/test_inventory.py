"""Sites and folders, on any archive."""

from types import SimpleNamespace

import pytest

from outrider import Page, PageUsage, Scope
from outrider_transport_console.inventory import Folder, children, pages_under
from support import failure

pytestmark = pytest.mark.anyio

PATHS = ["", "docs/15/", "docs/15/a", "docs/15/sql/b", "find?in=/x/y", "app#/install", "a*"]
URLS = [f"https://a.test/{path}" for path in PATHS]


@pytest.fixture
async def archive(host):
    for url in [*URLS, "https://a.test.example/x/y"]:
        await host.store.archive.save(Scope(), Page(url, "Old", "Água.", 100))
    await host.store.archive.save(Scope(), Page(URLS[0], "New", "Water.", 200))
    await host.store.archive.save(Scope("guest"), Page(URLS[0], "Theirs", "Secret.", 300))
    return host.store.archive


async def test_an_archive_that_cannot_measure_gives_the_same_figures(archive):
    plain = SimpleNamespace(dump=archive.dump)
    pages = await pages_under(archive, "", "https://a.test/")
    assert set(pages) == set(await pages_under(plain, "", "https://a.test/"))
    assert PageUsage(URLS[0], "New", 2, 12, 200) in pages


async def test_folders_come_from_the_path_alone(archive):
    sites = children("", await pages_under(archive, "", ""))
    assert sites == [
        Folder("https://a.test/", 7, 8, 48),
        Folder("https://a.test.example/", 1, 1, 6),
    ]
    folder, *pages = children(URLS[0], await pages_under(archive, "", URLS[0]))
    assert folder == Folder("https://a.test/docs/15/", 3, 3, 18)
    assert {page.url for page in pages} == {URLS[0], *URLS[4:]}


async def test_clear_reads_no_exact_address_as_a_folder_or_a_glob(host, archive):
    named = [URLS[0], URLS[-1]]
    assert (await failure(host.call("cache", {"urls": named}))).reason == "invalid_input"
    assert (await host.call("cache", {"clear": True, "urls": named}))["cleared"] == 2
    assert {page.url for page in await pages_under(archive, "", URLS[0])} == set(URLS[1:-1])
    assert len(await pages_under(archive, "guest", "")) == 1
