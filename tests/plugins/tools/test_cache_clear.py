import pytest

from outrider import Page, Scope
from outrider.testing import Answer, article
from outrider.testing.contracts.store import files_with
from support import failure, run

pytestmark = pytest.mark.anyio

URLS = {
    "docs": "https://a.test/docs/",
    "guide": "https://a.test/docs/guide",
    "docs2": "https://a.test/docs2",
    "books": "https://a.test/b%C3%BCcher/1",
    "sub": "https://blog.a.test/sqlite",
    "data": "https://data.test/docs/a.test",
    "sqlite": "https://www.sqlite.test/wal",
    "port": "http://localhost:8080/x?page=1",
}


@pytest.fixture
async def sites(host):
    for name, url in URLS.items():
        await host.store.archive.save(Scope(), Page(url, name, f"Weirs, by {name}.", 100))
    return host


async def titles(host, **arguments):
    return {row["title"] for row in (await host.call("cache", arguments))["results"]}


async def clear(host, **arguments):
    return await host.call("cache", {"clear": True} | arguments)


@pytest.mark.parametrize(
    ("pattern", "erased"),
    [
        ("https://a.test/docs/", "docs guide"),
        ("a.test/docs/", "docs guide"),
        ("a.test/docs/*", "docs guide"),
        ("A.test/bücher/", "books"),
        ("a.test/docs/guide#top", "guide"),
        ("a.test/docs", ""),
        ("https://a.test", "docs guide docs2 books"),
        ("a.test", "docs guide docs2 books sub"),
        ("sqlite", "sqlite"),
        ("sqlite*", "sqlite"),
        ("sqlite.test/wal", "sqlite"),
        ("*sqlite*", "sqlite sub"),
        ("localhost:8080", "port"),
        ("localhost:80", ""),
        ("*?page=*", "port"),
        ("two words", ""),
        ("/docs", ""),
    ],
)
async def test_what_a_pattern_erases(sites, pattern, erased):
    assert (await clear(sites, url_pattern=pattern))["cleared"] == len(erased.split())
    assert set(URLS) - await titles(sites) == set(erased.split())


@pytest.mark.parametrize("site", ["https://a.test", "a.test"])
async def test_a_folder_narrows_a_search(sites, site):
    assert await titles(sites, query="weirs", url_pattern=f"{site}/bücher/") == {"books"}
    found = await titles(sites, query="weirs", url_pattern=f"{site}/docs/")
    assert found - {"data"} == {"docs", "guide"}


async def test_a_dry_run_names_the_hosts_and_erases_nothing(sites):
    hosts = [{"host": "a.test", "pages": 4}, {"host": "blog.a.test", "pages": 1}]
    reply = await clear(sites, url_pattern="a.test", dry_run=True)
    assert reply == {"cleared": 0, "would_clear": 5, "hosts": hosts}
    assert await clear(sites, url_pattern="a.test") == {"cleared": 5, "hosts": hosts}


async def test_a_miss_says_what_would_have_matched(sites):
    warning = (await clear(sites, url_pattern="wal"))["warning"]
    assert "`*wal*` would match 1 pages, on www.sqlite.test" in warning


@pytest.mark.parametrize("other", [{"stats": True}, {"history": "a.test"}, {"check_changes": True}])
async def test_clear_is_never_ignored(sites, other):
    error = await failure(clear(sites, url_pattern="*", **other))
    assert f"combined with {next(iter(other))}" in error.message
    assert await titles(sites) == set(URLS)


async def test_an_address_that_redirected(host, web, tmp_path):
    old = web.add("/old", article("Old", "The word was zqxjkvw."))
    await host.call("fetch", {"url": old})
    web.add("/new", article("New", "The word is wvkjxqz."))
    web.add("/old", Answer.redirect("/new"))
    await host.call("fetch", {"url": old, "force_refresh": True})
    assert (await clear(host, url_pattern=old))["cleared"] == 2
    assert files_with(tmp_path, "zqxjkvw") == files_with(tmp_path, "wvkjxqz") == []


@pytest.mark.parametrize("how", [{}, {"headers": {"x-a": "b"}}, {"scope": "page"}])
async def test_a_query_reaches_every_scope_view_and_version(sites, web, tmp_path, how):
    for text in ("The word is zqxjkvw.", "The word is gone."):
        url = web.add("/a", article("Words", text))
        await sites.call("fetch", {"url": url, "force_refresh": True} | how)
    assert (await clear(sites, query="zqxjkvw word"))["cleared"] == 1
    assert files_with(tmp_path, "zqxjkvw") == []
    assert await titles(sites) == set(URLS)


async def test_a_query_reaches_a_page_read_by_a_selector(sites):
    page = Page("https://b.test/", "Prices", "Ten euros.", 100, view="selector p")
    await sites.store.archive.save(Scope(), page)
    assert (await clear(sites, query="euros"))["cleared"] == 1
    assert await sites.store.archive.page(Scope(), page.url, page.view) is None


async def test_what_another_process_holds_in_memory(host, make_host, web, env):
    assert run(env, "channel", "create", "bot").returncode == 0
    text = article("Codes", "The code is 1234.")
    url = web.add("/a", Answer(text, headers={"cache-control": "no-store"}))
    by_hash = {"content_hash": (await host.call("fetch", {"url": url}))["content_hash"]}
    await host.call("url_fetch", {"url": url}, channel="bot")
    web.add("/a", article("Codes", "There is no code."))
    assert "1234" in (await host.call("url_fetch", {"url": url}, channel="bot"))["content"]
    async with make_host() as other:
        await clear(other, url_pattern=url)
    assert (await failure(host.call("fetch", {"url": url} | by_hash))).reason == "cache_miss"
    assert "no code" in (await host.call("url_fetch", {"url": url}, channel="bot"))["content"]


async def test_the_terminal_names_the_hosts(sites, env):
    shown = run(env, "cache", "--clear", "--dry-run", "--url-pattern", "sqlite").stdout
    assert "Would clear 1 pages" in shown
    assert "1  www.sqlite.test" in shown
