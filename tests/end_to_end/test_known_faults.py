"""Faults that other web readers are known to have, each tried through a tool."""

import pytest

from outrider.testing import Answer, article

pytestmark = pytest.mark.anyio

PROSE = "<p>A gauge measures the depth of the river, and its logger sends a reading each hour.</p>"
KATEX = '<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">x2</span></span>'
POSTS = "".join(
    f'<article><h2><a href="/p{n}">Post {n} on weirs</a></h2><p>How weir {n} raised the river, and what that cost.</p></article>'
    for n in range(6)
)


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ('<ol><li>Stop it.</li></ol><pre>halt</pre><ol start="2"><li>Start it.</li></ol>', "2. Start it."),
        (f"<p>The area is {KATEX} in all.</p>", "The area is $x^2$ in all."),
        ('<p>See <img alt="Weir" src="data:image/gif;base64,R0lGOD" data-src="/w.jpg"> here.</p>', "![Weir](ORIGIN/w.jpg)"),
        ('<base href="/other/"><p>Read <a href="b.html">the next part</a> as well.</p>', "(ORIGIN/other/b.html)"),
        ('<p>Read <a href="b.html">the next part</a> as well.</p>', "(ORIGIN/docs/b.html)"),
        (POSTS, "Post 5 on weirs"),
        ('<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--></main><div hidden id="S:0"><p>The late article is here.</p></div><script>$RC("B:0","S:0")</script>', "The late article"),
        ('<div id="cookie-banner" role="dialog"><p>We and our partners use cookies to measure you.</p><button>Accept all</button></div>', "each hour."),
    ],
)  # fmt: skip
async def test_content(host, web, html, wanted):
    url = web.add(
        "/docs/a.html", f"<title>Gauges</title><main><h1>Gauges</h1>{PROSE * 3}{html}</main>"
    )
    markdown = (await host.call("fetch", {"url": url}))["markdown"]
    assert wanted.replace("ORIGIN", web.origin) in markdown
    assert not any(noise in markdown for noise in ("Loading", "partners", "base64"))


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("川の水位を測る①", "cp932", "Shift_JIS"),
        ("测量河流的水位镕", "gbk", "gb2312"),
        ("Größe “5 €”", "cp1252", "iso-8859-1"),
    ],
)
@pytest.mark.parametrize("declared_in", ["header", "meta"])
async def test_encodings(host, web, text, codec, label, declared_in):
    meta, header = (
        (f'<meta charset="{label}">', "") if declared_in == "meta" else ("", f"; charset={label}")
    )
    url = web.add(
        "/a", Answer(f"<html>{meta}<p>{text}</p>".encode(codec), content_type=f"text/html{header}")
    )
    assert (await host.call("fetch", {"url": url}))["markdown"] == text


async def test_a_refresh_with_its_attributes_turned_round(host, web):
    web.add("/new", article("New", "The page has moved here."))
    url = web.add("/old", '<meta content="0; URL=/new" HTTP-EQUIV="Refresh">')
    assert (await host.call("fetch", {"url": url}))["title"] == "New"


async def test_a_robots_rule_for_queries_leaves_the_site_open(host, web):
    web.add(
        "/robots.txt",
        Answer("User-agent: *\nDisallow: /?\nDisallow: /*?\n", content_type="text/plain"),
    )
    web.add("/b", article("B", "The second page."))
    url = web.add("/", f'<title>A</title>{PROSE}<a href="/b">b</a> <a href="/b?sort=1">sorted</a>')
    assert [page["title"] for page in (await host.call("crawl", {"url": url}))["pages"]] == [
        "A",
        "B",
    ]
    assert not any(seen.params for seen in web.seen)
