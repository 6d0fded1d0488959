"""The Cache and Watches views, in Chromium."""

import pytest
from console import check_accessibility, shoot
from playwright.sync_api import expect

from outrider.testing import Answer, article

MARKUP = "<img src=x onerror=alert(1)>"


def call(server, tool, channel="", **arguments):
    headers = {"X-Outrider-Channel": channel} if channel else {}
    return server.post(f"/v1/{tool}", json=arguments, headers=headers).raise_for_status().json()


def store(server, web, path, title, text):
    url = web.add(path, article(title, text))
    call(server, "fetch", url=url, force_refresh=True)
    return url


def stored(server):
    return call(server, "cache", stats=True)["stats"]["total_urls"]


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def create(server, web, path, channel="", **more):
    url = web.add(path, article("News", "The weir is closed."))
    arguments = {"action": "create", "url": url, "interval_seconds": 86400} | more
    return call(server, "watch", channel, **arguments)["job"]


def card_of(page, job):
    return page.locator(".watch", has=page.get_by_role("link", name=job["url"], exact=True))


@pytest.fixture(autouse=True)
def empty(server):
    for job in call(server, "watch", action="list")["jobs"]:
        call(server, "watch", action="delete", job_id=job["id"])
    call(server, "cache", clear=True, url_pattern="*")


def test_browse_search_and_history(page, server, web):
    for number in range(105):
        store(server, web, f"/docs/p{number:03}", f"Page {number}", f"Weir {number} holds water.")
    store(server, web, "/docs/p000", MARKUP, "A lock lifts boats.")
    go(page, "Cache")
    rows = page.locator(".stored-row")
    expect(rows).to_contain_text(["105 pages"])
    rows.locator("button.plain").click()
    press(page, "docs/")
    expect(rows).to_have_count(100)
    press(page, "Show more")
    expect(rows).to_have_count(105)
    expect(rows.first).to_contain_text(MARKUP)

    page.get_by_label("Search the stored pages").fill("holds water")
    press(page, "Search")
    expect(rows).to_have_count(50)
    press(page, "Show more")
    expect(rows).to_have_count(104)
    page.get_by_label("Search the stored pages").fill("boats")
    page.get_by_label("Search by").select_option("hybrid")
    press(page, "Search")
    expect(page.locator(".notice.warning")).to_contain_text("keywords alone")
    check_accessibility(page)

    rows.get_by_role("button", name="History").click()
    page.get_by_text("What changed").click()
    expect(page.locator("dialog")).to_contain_text("Weir 0 holds water.")
    shoot(page, "cache-history")
    check_accessibility(page)


def test_erase_shows_what_goes_and_takes_only_that(page, server, web):
    paths = ("/", "/about", "/docs/a", "/docs/b")
    urls = {path: store(server, web, path, "Page", f"The text of {path}.") for path in paths}
    go(page, "Cache")
    page.locator(".stored-row button.plain").click()
    dialog = page.locator("dialog")
    press(page, f"Erase {urls['/']}")
    press(dialog, "Erase 1 page")
    expect(page.get_by_text("Erased 1 page.")).to_be_visible()
    assert stored(server) == 3
    check_accessibility(page)

    page.get_by_role("button", name="Erase docs/").dblclick()
    expect(dialog).to_contain_text("2 pages · 2 snapshots")
    expect(dialog).to_contain_text(urls["/docs/b"])
    shoot(page, "cache-erase")
    store(server, web, "/docs/late", "Late", "It came after the question.")
    dialog.get_by_role("button", name="Erase 2 pages").dblclick()
    expect(page.get_by_text("Erased 2 pages.")).to_be_visible()
    press(page, "Erase this site…")
    press(dialog, "Cancel")
    assert stored(server) == 2

    press(page, "All sites")
    press(page, "Erase everything…")
    press(dialog, "Erase 2 pages")
    expect(page.get_by_text("Nothing is stored yet")).to_be_visible()


def test_the_routes_keep_to_the_callers_own_pages_and_tools(server, web):
    store(server, web, "/mine", "Mine", "Private.")
    made = server.post("/channels", json={"id": "guest", "tools": ["kb"], "token": True}).json()
    guest = {"Authorization": f"Bearer {made['token']}"}
    for route in ("/console/cache/folder", "/console/cache/selection"):
        assert server.post(route, json={"prefix": ""}, headers=guest).json()["total"]["pages"] == 0
        assert server.post(route, json={"prefix": 1}).status_code == 400
    server.patch("/channels/guest", json={"tools": ["web"]})
    assert server.post("/console/cache/folder", headers=guest).status_code == 403


def test_create_pause_resume_and_delete(page, web):
    go(page, "Watches")
    url = web.add("/new", article("New", "Text."))
    page.get_by_label("Address to watch").fill(url)
    page.get_by_label("How often").select_option(label="every day")
    press(page, "Watch")
    card = page.locator(".watch")
    expect(card).to_contain_text("Checks every day")
    for action, state in (("Pause", "Paused"), ("Resume", "Active")):
        press(card, action)
        expect(card.locator(".badge")).to_have_text(state)
    press(card, "Delete…")
    expect(page.locator("dialog")).to_contain_text(url)
    press(page, "Delete the watch")
    expect(card).to_have_count(0)


def test_check_now_leaves_the_change_and_problems_are_shown(page, server, web):
    server.post("/channels", json={"id": "agent", "tools": ["web", "monitor"]})
    stopped = create(server, web, "/stopped", "agent")
    server.patch("/channels/agent", json={"tools": ["monitor"]})
    hooked = create(server, web, "/hooked", notification=web.add("/hook", Answer("", 500)))
    agents = create(server, web, "/agents")
    go(page, "Watches")
    for job, path in ((hooked, "/hooked"), (agents, "/agents")):
        web.add(path, article("News", "The weir is open."))
        press(card_of(page, job), "Check now")
        expect(card_of(page, job).locator("details")).to_contain_text("The weir is open.")
    expect(card_of(page, agents)).to_contain_text("1 change waiting for the agent")
    [change] = call(server, "watch", action="check", job_id=agents["id"])["changes_since_last"]
    assert change["changed"]
    expect(card_of(page, hooked).locator(".badge")).to_have_text("Webhook failing")
    expect(card_of(page, stopped).locator(".badge")).to_have_text("Stopped: web is off")
    expect(card_of(page, stopped)).to_contain_text("last check")
    shoot(page, "watches")
    check_accessibility(page)


def test_a_refresh_moves_nobody_and_wipes_nothing(page, server, web):
    jobs = [create(server, web, f"/w{number}") for number in range(8)]
    go(page, "Watches")
    address = page.get_by_label("Address to watch")
    address.fill("example.com/half")
    reading = card_of(page, jobs[1])
    reading.scroll_into_view_if_needed()
    top = reading.bounding_box()["y"]
    web.add("/w7", article("News", "The weir is open."))
    call(server, "watch", action="check", job_id=jobs[7]["id"])
    expect(card_of(page, jobs[7]).locator("details")).to_have_count(1)
    assert reading.bounding_box()["y"] == pytest.approx(top, abs=1)
    expect(address).to_have_value("example.com/half")
    expect(address).to_be_focused()
