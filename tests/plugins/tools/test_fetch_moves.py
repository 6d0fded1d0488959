"""Pages that are not where their address first leads: redirects, routes, frames and bot checks."""

import json

import pytest

from outrider import clean_url
from outrider.testing import Answer, article
from support import failure

pytestmark = pytest.mark.anyio
TEXT = "A weir raises the level of a river, so that a mill has water all the year round."


def stub(script, text="Redirecting..."):
    return f"<html><head><title>Moved</title><script>{script}</script></head><body><p>{text}</p>"


async def plain(host, url):
    return await host.call("fetch", {"url": url, "render_js": "never"})


@pytest.mark.parametrize(
    "page",
    [
        stub('window.location.href = "/new";'),
        stub("location.replace('new')"),
        stub('setTimeout(function () { window.location = "\\/new" }, 2000);', "We have moved."),
        "<body onload=\"top.location='/new'\">One moment.",
        Answer(stub(""), headers={"Refresh": "0; url=/new"}),
        Answer("", headers={"Refresh": "3;URL='/new'"}),
    ],
)
async def test_a_redirect_is_followed(host, web, page):
    new = web.add("/new", article("Weirs", TEXT))
    reply = await plain(host, web.add("/old", page))
    assert (reply["url"], reply["title"]) == (new, "Weirs")


@pytest.mark.parametrize(
    "page",
    [
        stub('if (screen.width < 600) location.href = "/new";', TEXT),
        stub('function leave() { location.href = "/new"; }', TEXT),
        stub('setTimeout(() => location.assign("/new"), 900000)', TEXT),
        stub('location.href = "/new";', TEXT * 10),
        Answer(stub("", TEXT), headers={"Refresh": "300; url=/new"}),
        Answer(stub("", TEXT), headers={"Refresh": "5"}),
    ],
)
async def test_a_page_that_only_may_move_is_read(host, web, page):
    assert TEXT in (await plain(host, web.add("/old", page)))["markdown"]
    assert web.hits("/new") == 0


async def test_a_computed_redirect_needs_a_browser(host, web):
    new = web.add("/en/new", article("Weirs", TEXT))
    url = web.add("/old", stub('location.replace("/" + "en" + "/new")'))
    assert (await failure(plain(host, url))).reason == "empty_shell"
    if lack := host.fetch_tiers["chromium"].lacks():
        pytest.skip(f"it lacks {lack}")
    assert (await host.call("fetch", {"url": url}))["url"] == new


@pytest.mark.parametrize(
    ("fragment", "kept"),
    [
        ("#/install", "#/install"),
        ("#!/install#linux", "#!/install"),
        ("#/install:~:text=a", "#/install"),
        ("#/", ""),
        ("#!", ""),
        ("#install", ""),
    ],
)
def test_a_route_is_part_of_the_address(fragment, kept):
    assert clean_url(f"https://a.test/{fragment}") == f"https://a.test/{kept}"


async def test_each_route_is_a_page_of_its_own(host, web):
    views = {"": f'<h1>Welcome</h1>{TEXT}<a href="#/install">Install</a>'}
    views["#/install"] = f"<h1>Installing</h1>{TEXT}"
    script = f"app.innerHTML = {json.dumps(views)}[location.hash]"
    url = web.add("/", f'<main id="app">{views[""] * 3}</main><script>{script}</script>')
    front = await plain(host, url)
    assert front["links"] == [f"{url}#/install"]
    assert (await failure(plain(host, f"{url}#/install"))).reason == "empty_shell"
    if lack := host.fetch_tiers["chromium"].lacks():
        pytest.skip(f"it lacks {lack}")
    reply = await host.call("fetch", {"url": f"{url}#/install"})
    assert reply["markdown"].startswith("# Installing")
    assert (reply["url"], reply.get("warning")) == (f"{url}#/install", None)
    assert (await plain(host, url))["markdown"] == front["markdown"]


async def test_without_scripts_a_route_is_the_page_itself(host, web):
    url = web.add("/a.json", Answer.json({"definitions": {"Weir": 1}}))
    assert (await host.call("fetch", {"url": f"{url}#/definitions/Weir"}))["url"] == url


async def test_a_frameset_gives_its_frames(host, web):
    web.add("/main", article("Weirs", TEXT))
    frames = '<frame src="main" name="a]b"><frame src="/gone"><frame src="https://b.test/">'
    reply = await plain(host, web.add("/", f"<title>Mill</title><frameset>{frames}</frameset>"))
    assert reply["markdown"].startswith(f"- [a\\]b]({web.origin}/main)\n")
    assert reply["markdown"].endswith(f"(https://b.test/)\n\n# Weirs\n\n{TEXT}")
    assert "/gone was not read" in reply["warning"]


async def test_a_page_follows_the_frame_that_holds_its_content(host, web):
    frames = '<iframe src="/unit"></iframe><iframe src="/counter" width="1"></iframe>'
    url = web.add("/lesson", Answer(article("Lesson") + frames, headers={"ETag": '"1"'}))
    web.add("/unit", article("Weirs", TEXT) + '<iframe src="/lesson"></iframe>')
    assert TEXT in (await plain(host, url))["markdown"]
    web.add("/unit", article("Locks", TEXT))
    same = {"url": url}
    assert "+# Locks" in (await host.call("diff", {"old": same, "new": same}))["unified_diff"]
    await plain(host, web.add("/long", article("Long", TEXT * 10) + frames))
    assert (web.hits("/unit"), web.hits("/counter")) == (2, 0)


async def test_a_bot_check_under_the_sites_name(host, web):
    head = '<title>a.test | Verifying your request</title><script src="/c.js"></script>'
    hidden = '<meta name="robots" content="noindex">'
    url = web.add("/", f"{head}{hidden}<p>Please allow a few seconds.</p>")
    assert (await failure(plain(host, url))).reason == "blocked_by_challenge"
    url = web.add("/note", f"<title>Captcha | Glossary</title><script></script><p>{TEXT}</p>")
    assert TEXT in (await plain(host, url))["markdown"]
