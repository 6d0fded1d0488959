"""The console in Chromium. With SCREENSHOTS set to a folder, each view is saved there."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from outrider.testing import Answer, article
from support import PARTIAL, publish_manual, serving

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture
def server(env):
    with serving(env | {"OUTRIDER_API_TOKEN": "admin"}) as client:
        client.headers["Authorization"] = "Bearer admin"
        yield client


@pytest.fixture
def page(server):
    """It fails the test if the console throws, or asks for anything but its own server."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=CHROMIUM,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        opened, faults = browser.new_page(viewport={"width": 1100, "height": 760}), []
        opened.on("pageerror", lambda error: faults.append(error.message))
        opened.on(
            "request", lambda r: r.url.startswith(str(server.base_url)) or faults.append(r.url)
        )
        opened.on("dialog", lambda dialog: dialog.accept())
        opened.goto(str(server.base_url))
        yield opened
        assert faults == []


def sign_in(page, token="admin"):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Input")).to_be_focused()


def shoot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_a_search_by_keyboard_draws_bars_and_a_citation_opens_its_quote(page, web):
    publish_manual(web)
    web.add("/partial", article("Partial indexes 🙂", "🙂 Postgres has many tools. " * 25, PARTIAL))
    sign_in(page)
    page.keyboard.type("partial index predicate\n")
    expect(page.locator(".bars").first).to_contain_text("lexical alignment")
    expect(page.locator(".bars").last).to_contain_text("searxng")
    assert page.locator(".bar > div").first.bounding_box()["width"] > 10
    quote = page.locator("blockquote").first
    quote.get_by_role("button").press("Enter")
    expect(page.locator("dialog mark")).to_have_text(quote.evaluate("node => node.firstChild.data"))
    shoot(page, "snapshot")
    page.keyboard.press("Escape")
    expect(quote.get_by_role("button")).to_be_focused()


def test_toggles_filter_the_tools_and_are_restored_on_reload(page, server):
    sign_in(page)
    page.get_by_text("Tools", exact=True).press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_label("Tool", exact=True)).not_to_contain_text("fetch")
    assert server.get("/channels/console").json()["tools"] == ["kb", "research", "monitor"]
    page.reload()
    page.get_by_text("Tools", exact=True).click()
    expect(page.get_by_role("checkbox", name="kb")).to_be_checked()
    expect(page.get_by_role("checkbox", name="web")).not_to_be_checked()
    page.get_by_role("button", name="Options").click()
    shoot(page, "toggles")


def test_page_text_stays_text(page, web):
    trap = (
        f'<img src="{web.origin}/pixel" onerror="document.title=1"> ![a]({web.origin}/pixel) weirs'
    )
    url = web.add("/trap", article(trap, trap))
    sign_in(page)
    for tool, text in (("search", "weirs"), ("fetch", url)):
        page.get_by_label("Tool", exact=True).select_option(tool)
        page.get_by_label("Input").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("#log .card").last).to_contain_text("onerror")
    assert (page.title(), page.locator("img").count(), web.hits("/pixel")) == ("Outrider", 0, 0)


def test_history_and_watches_show_coloured_changes(page, web):
    url = web.add(
        "/plans", article("Plans", "The small plan costs 10 euros.", "Support is by mail.")
    )
    sign_in(page)
    page.get_by_role("link", name="Watches").click()
    page.get_by_label("Address").fill(url)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No change yet.")).to_be_visible()
    web.add("/plans", article("Plans", "The small plan costs 12 euros.", "Support is by mail."))
    page.get_by_role("button", name="Check now").click()
    expect(page.locator("ins")).to_contain_text("12 euros")
    expect(page.locator("del")).to_contain_text("10 euros")
    colours = {page.locator("ins").evaluate("node => getComputedStyle(node).backgroundColor")}
    page.emulate_media(color_scheme="dark")
    assert (
        page.locator("ins").evaluate("node => getComputedStyle(node).backgroundColor")
        not in colours
    )
    shoot(page, "watches")
    page.get_by_role("link", name="Cache").click()
    page.get_by_role("button", name="History").click()
    expect(page.get_by_role("button", name="Open", exact=True)).to_have_count(2)
    shoot(page, "cache")
    page.get_by_role("button", name="Changes").click()
    expect(page.locator("dialog ins")).to_contain_text("12 euros")


def test_the_admin_manages_providers_and_defaults_and_a_holder_cannot(page, server, web):
    web.add(
        "/search", Answer.json({"results": [{"url": "https://example.test/", "title": "Python"}]})
    )
    sign_in(page)
    page.get_by_role("link", name="Admin").click()
    page.get_by_label("Address of a SearXNG instance").fill(web.origin)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_text("working")).to_be_visible()
    with page.expect_response("**/settings"):
        page.get_by_label("Default tools").get_by_label("monitor").uncheck()
    page.get_by_label("Name of a new channel").fill("guests")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Tools of guests").get_by_label("monitor")).not_to_be_checked()
    shoot(page, "admin")
    page.get_by_role("button", name="Issue token").last.click()
    token = page.locator("dialog pre").inner_text()
    page.evaluate("sessionStorage.clear()")
    page.goto(str(server.base_url))
    sign_in(page, token)
    expect(page.get_by_role("link", name="Admin")).to_be_hidden()
    expect(page.locator("#categories input").first).to_be_disabled()
