import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.testing import Answer
from outrider_tool_crawl.lists import is_next_page
from outrider_tool_crawl.priority import BEST, Focus, priority

pytestmark = pytest.mark.anyio
SITE = "https://a.test"


def page(name, *links, head="", body=""):
    anchors = " ".join(f'<a href="{link}">link</a>' for link in links)
    text = f"<p>All about {name}. {'Words. ' * 40}</p>"
    return f"<title>{name}</title>{head}<nav>{anchors}</nav><main>{text}{body}</main>"


def rel(name, href):
    return f'<link rel="{name}" href="{href}">'


def sitemap(root, paths):
    locations = "".join(f"<loc>{path}</loc>" for path in paths)
    return Answer(f"<{root}>{locations}</{root}>", content_type="application/xml")


@pytest.fixture
def crawl(host, web):
    async def call(path, **arguments):
        arguments["url"] = web.origin + path
        reply = await host.call("crawl", arguments, default_budget=False)
        urls = reply.get("urls") or [row["url"] for row in reply["pages"]]
        return {url.removeprefix(web.origin) for url in urls}

    return call


@pytest.mark.parametrize(
    "order",
    [
        "/docs /docs/a /docs/fr/a /docs-old/a /fr/docs/a /docs/?sort=up",
        "/docs/guide/intro /docs/guide/b /docs/api/a /blog /docs/v1/guide/b",
        "/docs/2.4/en/a.html /docs/2.4/en/mod/b.html /blog /docs/2.4/de/a.html /docs/2.2/en/a.html",
        "/docs/current/ /docs/current/a.html /about /docs/16/a.html",
        "/docs/ /docs/stable/a /docs/next/a /blog",
        "/zh-cn/ /zh-cn/a /a /zh-tw/a",
        "/?hl=fr /a?hl=fr /a?hl=en",
        "/index.html /os/a.html /a.html.de",
        "/posts/12/ /posts/13/ /about",
        "/#/ /#/install /#/zh-cn/install",
    ],
)
def test_the_order_from_a_seed(order):
    seed, *urls = (SITE + path for path in order.split())
    ranks = [priority(Focus.of(seed), url) for url in urls]
    assert ranks == sorted(set(ranks))


@given(st.lists(st.sampled_from(["docs", "fr", "en", "v2", "16", "next", "a.b"]), max_size=5))
def test_nothing_comes_before_a_page_in_the_seeds_folder(segments):
    folder = "/".join([SITE, *segments, ""])
    assert priority(Focus.of(folder), f"{folder}page.html") == BEST


@pytest.mark.parametrize("strategy", ["bfs", "dfs", "map"])
async def test_a_seed_without_a_slash_is_a_folder(crawl, web, strategy):
    others = [f"/{folder}/{n}" for folder in ("blog", "docs/fr") for n in range(9)]
    web.add("/docs", page("docs", *others, "/docs/a", "/docs/b"))
    web.add("*", lambda seen: page(seen.path))
    assert await crawl("/docs", strategy=strategy, max_pages=3) == {"/docs", "/docs/a", "/docs/b"}


@pytest.mark.parametrize("strategy", ["sitemap", "map"])
@pytest.mark.parametrize("seed", ["/docs", "/docs/"])
async def test_the_folders_sitemap_may_come_last(crawl, web, strategy, seed):
    web.add("/sitemap.xml", sitemap("sitemapindex", ["/1.xml", "/2.xml", "/3.xml"]))
    web.add("/1.xml", sitemap("urlset", (f"/blog/{n}" for n in range(50))))
    web.add("/2.xml", sitemap("urlset", (f"/docs/de/{n}" for n in range(50))))
    web.add("/3.xml", sitemap("urlset", ["/docs/a", "/docs/b"]))
    web.add("*", lambda seen: page(seen.path))
    assert await crawl(seed, strategy=strategy, max_pages=3) == {seed, "/docs/a", "/docs/b"}


async def test_the_seed_names_its_sitemap(crawl, web):
    web.add("/docs/", page("docs", head=rel("sitemap", "all.xml")))
    web.add("/docs/all.xml", sitemap("urlset", ["/docs/a"]))
    web.add("/docs/a", page("a"))
    assert await crawl("/docs/", strategy="sitemap") == {"/docs/", "/docs/a"}


@pytest.mark.parametrize(
    "feed",
    [
        b'<rss version="2.0"><channel><item><link>/a</link></item></channel></rss>',
        gzip.compress(
            b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a"/></entry></feed>'
        ),
    ],
    ids=["rss", "atom"],
)
async def test_robots_txt_names_a_feed(crawl, web, feed):
    web.add("/robots.txt", f"Sitemap: {web.origin}/feed/")
    web.add("/feed/", Answer(feed))
    web.add("*", lambda seen: page(seen.path))
    assert await crawl("/", strategy="sitemap") == {"/", "/a"}


@pytest.mark.parametrize("view", ["?sort=", "?colour=", "by/"])
async def test_views_of_a_list_leave_room_for_its_items(crawl, web, view):
    items = [f"/item/{n}" for n in range(4)]
    views = [f"/shop/{view}{n}" for n in range(30)]

    def serve(seen):
        if seen.path in items:
            return page(seen.path)
        order = sorted(items, key=lambda item: hash((item, seen.path, str(seen.params))))
        rows = "".join(f"<p>The gauge {item} is made of brass, and lasts.</p>" for item in order)
        return page("shop", *views, *items, head=rel("canonical", "/shop/"), body=rows)

    web.add("*", serve)
    assert await crawl("/shop/", max_pages=5) == {"/shop/", *items}
    assert view == "by/" or len(web.seen) < 15


@pytest.mark.parametrize("form", ["/{}", "/?id={}", "/?page={}"])
async def test_a_wrong_canonical_loses_no_page(crawl, web, form):
    paths = [form.format(n) for n in range(9)]
    head = rel("canonical", "/")
    web.add("*", lambda seen: page(f"{seen.path} {seen.params}", *paths, head=head))
    assert await crawl("/") == {"/", *paths}


async def test_a_pager_uses_no_depth_and_waits_for_its_posts(crawl, web):
    def serve(seen):
        if not seen.path.startswith("/blog"):
            return page(seen.path)
        number = int(seen.path.split("/")[-1] or 1)
        head = rel("next", f"/blog/page/{number + 1}")
        return page(seen.path, *(f"/post/{number}{n}" for n in "abcdefg"), head=head)

    web.add("*", serve)
    found = await crawl("/blog/", max_depth=1, max_pages=32)
    assert {"/blog/page/4", "/post/4a"} <= found
    assert "/blog/page/6" not in found
    assert await crawl("/blog/", max_depth=0) == {"/blog/"}


@pytest.mark.parametrize(
    ("here", "there", "expected"),
    [
        ("/", "/page/2/", True),
        ("/a?cursor=x", "/a?cursor=y", True),
        ("/news/index.html", "/news/page2.html", True),
        ("/docs/intro.html", "/docs/install.html", False),
    ],
)
def test_the_next_chapter_is_no_pager(here, there, expected):
    assert is_next_page(SITE + here, SITE + there) == expected


async def test_the_links_of_a_frame_are_the_pages_own(crawl, web):
    web.add("/", '<frameset><frame src="menu"></frameset>')
    web.add("/menu", page("menu", "a"))
    web.add("/a", page("a"))
    assert "/a" in await crawl("/", max_depth=1)


async def test_robots_txt_applies_to_frames(crawl, web):
    web.add("/robots.txt", "User-agent: *\nDisallow: /private")
    web.add("/", '<frameset><frame src="menu"><frame src="private"></frameset>')
    web.add("*", lambda seen: page(seen.path))
    assert "/" in await crawl("/")
    assert web.hits("/private") == 0


async def test_a_manual_with_routes(crawl, host, web):
    if lack := host.fetch_tiers["chromium"].lacks():
        pytest.skip(f"it lacks {lack}")
    views = {"": page("front", "#/a", "#/"), "#/a": page("a", "#/b"), "#/b": page("b")}
    script = f"app.innerHTML = {json.dumps(views)}[location.hash]"
    web.add("/", f'<div id="app"></div><script>{script}</script>')
    assert await crawl("/") == {"/", "/#/a", "/#/b"}


async def test_posts_come_before_pages_of_tags(crawl, web):
    web.add("/blog/", page("blog", "tag/a", "/author/b", "one", "/2024/two"))
    for path in ("/blog/tag/a", "/author/b", "/blog/one", "/2024/two"):
        web.add(path, page(path))
    assert await crawl("/blog/", max_pages=3) == {"/blog/", "/blog/one", "/2024/two"}
    assert priority(Focus.of(f"{SITE}/tag/"), f"{SITE}/tag/a") == BEST
