"""firecrawl-py, sync and async, against a real server: scrape and parse."""

import base64
import inspect
import struct
from uuid import uuid4

import anyio
import pytest
from firecrawl import AsyncFirecrawl, Firecrawl
from firecrawl.v2.types import ScrapeOptions
from firecrawl.v2.utils import error_handler as errors
from pydantic import BaseModel

from outrider.testing import Answer, Web
from support import environment, serving

pytestmark = pytest.mark.anyio

TOKEN = "a-token-of-the-admin-for-tests"
SHOP = """<!doctype html><html lang="en"><head><title>Copper kettle</title>
<meta name="description" content="A kettle."><meta name="keywords" content="tea, copper">
<meta property="og:image" content="/kettle.png">
<script type="application/ld+json">{"@type": "Product", "name": "Copper kettle",
"offers": {"@type": "Offer", "price": "49.5", "priceCurrency": "EUR"}}</script></head>
<body><nav><a href="/">Front door</a></nav><main><h1>Copper kettle</h1>
<p>This kettle is hammered by hand from one sheet of copper, and boils a litre in four minutes.</p>
<p class="offer">Buy two kettles before the winter comes, and we send <a href="/tea">tea</a> too.</p>
<h2 id="care">Care</h2><p class="care">Dry it after each use, and polish it with lemon and salt.</p>
</main><footer>Registered in Utrecht</footer></body></html>"""
FORM = """<title>Form</title><body style="height: 3000px"><p>Tell us your name, and we greet you.</p>
<input onkeydown="if (event.key == 'Enter') out.textContent = 'Hello, ' + this.value"><p id="out"></p>
<script>setTimeout(() => document.body.append('Late news'), 1500)</script>"""


class Kettle(BaseModel):
    name: str
    price: float
    warranty: str | None = None


@pytest.fixture(scope="module")
def site():
    with Web() as web:
        yield web


@pytest.fixture(scope="module")
def server(site, tmp_path_factory):
    env = environment(tmp_path_factory.mktemp("firecrawl"), site) | {"OUTRIDER_API_TOKEN": TOKEN}
    with serving(env) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client


@pytest.fixture(params=[Firecrawl, AsyncFirecrawl])
def call(request, server):
    async def call(method, *arguments, key=TOKEN, **options):
        client = request.param(api_key=key, api_url=str(server.base_url).rstrip("/"))
        result = getattr(client, method)(*arguments, **options)
        return await result if inspect.isawaitable(result) else result

    return call


@pytest.fixture
def path():
    return f"/{uuid4().hex}"


async def in_browser(scraping):
    try:
        return await scraping
    except errors.FirecrawlError as error:
        if error.code == "BROWSER_ENGINE_UNAVAILABLE":
            pytest.skip("No browser is installed.")
        raise


def height_of(image_url):
    png = base64.b64decode(image_url.removeprefix("data:image/png;base64,"))
    return struct.unpack(">I", png[20:24])[0]


async def test_the_default_is_the_main_content_with_metadata(call, site, path):
    url = site.add(path, SHOP)
    moved = site.add(f"{path}/old", Answer.redirect(url)) + "#care"
    page = await call("scrape", moved)
    assert "hammered by hand" in page.markdown
    assert "Utrecht" not in page.markdown
    assert (page.html, page.links) == (None, None)
    assert page.metadata_dict == {
        "title": "Copper kettle",
        "og_title": "Copper kettle",
        "description": "A kettle.",
        "language": "en",
        "keywords": "tea, copper",
        "og_image": f"{site.origin}/kettle.png",
        "source_url": moved,
        "url": url,
        "status_code": 200,
        "cache_state": "miss",
    }


@pytest.mark.parametrize("schema", [Kettle, Kettle.model_json_schema()])
async def test_all_formats_come_from_one_request(call, site, path, schema):
    formats = ["markdown", "html", "rawHtml", "links", {"type": "json", "schema": schema}]
    page = await call("scrape", site.add(path, SHOP), formats=formats)
    assert page.raw_html == SHOP
    assert f'<a href="{site.origin}/tea">' in page.html
    assert not any(text in page.html for text in ("<script", "Front door", "Utrecht"))
    assert page.links == [f"{site.origin}/", f"{site.origin}/tea"]
    assert Kettle(**page.json) == Kettle(name="Copper kettle", price=49.5)
    assert site.hits(path) == 1


async def test_a_long_page_keeps_all_its_text_and_links(call, site, path):
    rows = (f'<p>Step {n} of the long way is told <a href="/{n}">here</a>.</p>' for n in range(900))
    url = site.add(path, f"<main>{''.join(rows)}</main>")
    page = await call("scrape", url, formats=["markdown", "links"])
    assert "Step 899" in page.markdown
    assert len(page.links) == 900


@pytest.mark.parametrize(
    ("options", "kept", "gone"),
    [
        ({"only_main_content": False}, ["Front door", "Utrecht"], []),
        ({"include_tags": [".care", "footer"]}, ["lemon", "Utrecht"], ["hammered"]),
        ({"exclude_tags": [".offer", "#care"]}, ["hammered", "lemon"], ["winter", "Care"]),
        ({"include_tags": ["main"], "exclude_tags": [".care"]}, ["winter"], ["lemon", "Utrecht"]),
    ],
)
async def test_tags_shape_markdown_and_html(call, site, path, options, kept, gone):
    url = site.add(path, SHOP)
    page = await call("scrape", url, formats=["markdown", "html"], **options)
    for text in (page.markdown, page.html):
        assert [word for word in kept + gone if word in text] == kept
    whole = (await call("scrape", url)).markdown
    assert all(word in whole for word in ("hammered", "winter", "lemon"))


async def test_headers_reach_the_site_and_our_token_does_not(call, site, path):
    await call("scrape", site.add(path, SHOP), headers={"Cookie": "seat=4"})
    assert site.seen[-1].headers["cookie"] == "seat=4"
    assert "authorization" not in site.seen[-1].headers


async def test_max_age_decides_whether_the_copy_answers(call, site, path):
    url = site.add(path, Answer(SHOP, headers={"Cache-Control": "max-age=0"}))
    await call("scrape", url)
    stored = await call("scrape", url, max_age=60_000)
    assert (stored.metadata.cache_state, site.hits(path)) == ("hit", 1)
    site.add(path, SHOP)
    assert (await call("scrape", url, max_age=0)).metadata.cache_state == "miss"
    await anyio.sleep(1)
    site.add(path, Answer("Down", 503))
    with pytest.raises(errors.InternalServerError, match="503"):
        await call("scrape", url, max_age=1000)


async def test_waiting_actions_and_screenshots(call, site, path):
    actions = [
        {"type": "click", "selector": "input"},
        {"type": "write", "text": "Ada"},
        {"type": "press", "key": "Enter"},
        {"type": "wait", "selector": "#out"},
        {"type": "scroll", "direction": "down"},
        {"type": "screenshot"},
    ]
    formats = ["markdown", {"type": "screenshot", "full_page": True}]
    options = {"formats": formats, "actions": actions, "only_main_content": False}
    page = await in_browser(call("scrape", site.add(path, FORM), wait_for=1600, **options))
    assert "Hello, Ada" in page.markdown
    assert "Late news" in page.markdown
    assert height_of(page.actions["screenshots"][0]) < 3000 <= height_of(page.screenshot) < 3100
    assert site.hits(path) == 1


async def test_a_failed_action_is_an_error_and_is_not_done_again(call, site, path):
    actions = [{"type": "press", "key": "NoSuchKey"}]
    with pytest.raises(errors.InternalServerError, match=r"actions\[0\] failed"):
        await in_browser(call("scrape", site.add(path, FORM), actions=actions))
    assert site.hits(path) == 1


async def test_failures_raise_the_clients_own_exceptions(call, site, path):
    with pytest.raises(errors.UnauthorizedError):
        await call("scrape", site.origin + path, key="fc-wrong")
    with pytest.raises(errors.FirecrawlError, match="HTTP 404") as missing:
        await call("scrape", site.origin + path)
    assert (missing.value.status_code, site.hits(path)) == (404, 1)
    with Web() as other, pytest.raises(errors.FirecrawlError, match="private") as refused:
        await call("scrape", other.add("/", SHOP))
    assert refused.value.status_code in (400, 403)
    assert not other.seen
    slow = site.add(path, lambda _: Answer(status=204 if site.closed.wait(5) else 504))
    with pytest.raises(errors.RequestTimeoutError):
        await call("scrape", slow, timeout=1000)


async def test_a_scrape_counts_once_against_the_rate_limit(call, server, site, path):
    channel = {"id": path[1:], "tools": ["web"], "web_tools_rate_limit": 1, "token": True}
    key = server.post("/channels", json=channel).json()["token"]
    url = site.add(path, SHOP)
    page = await call("scrape", url, key=key, formats=["html", {"type": "json", "schema": Kettle}])
    assert page.json["price"] == 49.5
    with pytest.raises(errors.RateLimitError):
        await call("scrape", url, key=key)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"mobile": True}, "mobile"),
        ({"location": {"country": "DE"}}, "location"),
        ({"store_in_cache": False}, "storeInCache"),
        ({"formats": ["summary"]}, "summary"),
        ({"formats": [{"type": "json", "prompt": "The price"}]}, "prompt"),
        ({"actions": [{"type": "executeJavascript", "script": "1"}]}, "executeJavascript"),
        ({"parsers": [{"type": "pdf", "max_pages": 1}]}, "maxPages"),
    ],
)
async def test_what_cannot_be_honoured_is_refused_by_name(call, site, path, options, name):
    with pytest.raises(errors.BadRequestError, match=name):
        await call("scrape", site.add(path, SHOP), **options)
    assert not site.hits(path)


async def test_an_upload_is_parsed(call):
    table = await call("parse", b"tea,price\nSencha,7\n", filename="teas.csv")
    assert "| Sencha | 7 |" in table.markdown
    options = ScrapeOptions(
        formats=["markdown", "html", {"type": "json", "schema": Kettle}], exclude_tags=[".care"]
    )
    page = await call("parse", SHOP.encode(), filename="kettle.html", options=options)
    assert "hammered" in page.markdown
    assert "lemon" not in page.markdown + page.html
    assert page.json["price"] == 49.5


async def test_a_nested_model_is_filled_from_an_upload(call):
    class Tea(BaseModel):
        tea: str
        price: float

    class Menu(BaseModel):
        teas: list[Tea]

    options = ScrapeOptions(formats=[{"type": "json", "schema": Menu}])
    table = await call("parse", b"tea,price\nSencha,7\n", filename="teas.csv", options=options)
    assert Menu(**table.json) == Menu(teas=[Tea(tea="Sencha", price=7)])


async def test_an_upload_may_be_larger_than_other_requests(call):
    page = await call("parse", b"Tea is served at five.\n" * 250_000, filename="notes.txt")
    assert page.markdown.count("five") == 250_000


async def test_no_name_reaches_the_disk(call, tmp_path):
    own = tmp_path / "own.txt"
    own.write_text("On the disk")
    assert (await call("parse", b"Uploaded", filename=str(own))).markdown.strip() == "Uploaded"
    assert own.read_text() == "On the disk"
    with pytest.raises(errors.BadRequestError):
        await call("scrape", own.as_uri())


@pytest.mark.parametrize(
    ("route", "sent"),
    [
        ("scrape", {"json": {}}),
        ("scrape", {"json": {"url": "x", "formats": [3]}}),
        ("scrape", {"json": {"url": "x", "actions": [{}]}}),
        ("parse", {"json": {}}),
        ("parse", {"files": {"file": b"a"}, "data": {"options": "{"}}),
        ("parse", {"content": b"a", "headers": {"content-type": "multipart/form-data"}}),
        ("parse", {"content": b"a", "headers": {"content-type": "multipart/form-data;boundary=b"}}),
    ],
)
def test_a_malformed_request_fails_in_firecrawls_shape(server, route, sent):
    reply = server.post(f"/v2/{route}", **sent)
    assert (reply.status_code, reply.json()["success"]) == (400, False)


async def test_a_required_field_without_a_value_is_named(call, site, path):
    schema = Kettle.model_json_schema() | {"required": ["name", "warranty"]}
    page = await call("scrape", site.add(path, SHOP), formats=[{"type": "json", "schema": schema}])
    assert "required fields: warranty." in page.warning


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_extract_points_to_the_json_format(server, site):
    client = Firecrawl(api_key=TOKEN, api_url=str(server.base_url).rstrip("/"))
    with pytest.raises(errors.BadRequestError, match=r"scrape.*json"):
        client.extract([site.origin], prompt="The price")
