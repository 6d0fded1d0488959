import pytest

from outrider import Call, Filter, Page, Scope, prepare
from outrider.testing import article

pytestmark = pytest.mark.anyio


@pytest.fixture
async def host(make_host):
    """Room for ten old pages, and it holds nine."""
    async with make_host(cache_max_mb=0.02) as opened:
        for number in range(9):
            page = Page(f"https://a.test/{number}", "old", f"{number} " * 1000, 100 + number)
            await opened.store.archive.save(Scope(), page)
        yield opened


@pytest.fixture
def site(web):
    for number in range(60):
        web.add(f"/{number}", article(f"Weir {number}", f"Weir {number} holds a river. " * 80))
    return web.add("/", "<p>Weirs</p>" + " ".join(f'<a href="/{n}">{n}</a>' for n in range(60)))


async def stored(host, owner=""):
    return {page.url for page in await host.store.archive.newest(Scope(owner), Filter(), 100)}


@pytest.mark.parametrize("strategy", ["bfs", "dfs"])
async def test_a_crawl_that_does_not_fit_stops_and_says_so(host, site, web, strategy):
    arguments = {"url": site, "max_pages": 60, "strategy": strategy}
    reply = await host.call("crawl", arguments, default_budget=False)
    urls = await stored(host)
    assert ({page["url"] for page in reply["pages"]}, reply["crawled"]) == (urls, len(urls))
    assert reply["skipped"]["evicted"] > 0
    assert "did not fit" in reply["warning"]
    assert "outrider config set cache_max_mb" in reply["warning"]
    assert len(web.seen) < 30


async def test_a_crawl_says_how_many_older_pages_made_room(host, site):
    reply = await host.call("crawl", {"url": site, "max_pages": 5})
    evicted = 9 + 5 - len(await stored(host))
    assert (reply["crawled"], reply["evicted"]) == (5, evicted)
    assert reply["warning"].startswith(f"{evicted} older pages")


async def test_a_channel_evicts_only_its_own_pages(host, site):
    admins, crawl = await stored(host), host.tool("crawl")
    arguments = prepare(crawl.input_schema, {"url": site, "max_pages": 60})
    reply = await crawl.run(Call(host, owner="bot:1"), arguments)
    assert "ask the admin" in reply["warning"]
    assert reply["crawled"] == len(await stored(host, "bot:1"))
    assert await stored(host) == admins
