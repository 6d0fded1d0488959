"""The Admin view, in Chromium."""

import threading

import pytest
from console import check_accessibility, shoot
from playwright.sync_api import expect

from outrider.testing import Answer, article
from support import PARTIAL

FOUND = Answer.json({"results": [{"url": "https://example.test/", "title": "Python"}]})


@pytest.fixture(autouse=True)
def _no_providers(server):
    for provider in server.get("/providers").json()["providers"]:
        server.delete(f"/providers/{provider['id']}")


def add_providers(server, web, *names):
    for name in names:
        assert server.post("/providers", json={"url": f"{web.origin}/{name}"}).is_success


def provider_names(server):
    return [row["url"].split("/")[3] for row in server.get("/providers").json()["providers"]]


def open_admin(page):
    page.get_by_role("link", name="Admin").click()
    expect(page.get_by_role("heading", name="Search providers")).to_be_visible()
    return page


def group(page, name):
    return page.get_by_role("group", name=name, exact=True)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_a_double_click_on_remove_asks_and_removes_one(page, server, web):
    add_providers(server, web, "a", "b", "c")
    remove = open_admin(page).get_by_role("button", name="Remove", exact=True)
    remove.first.dblclick()
    expect(page.get_by_role("dialog")).to_contain_text(f"{web.origin}/a")
    assert provider_names(server) == ["a", "b", "c"]
    page.get_by_role("button", name="Remove provider").dblclick()
    expect(remove).to_have_count(2)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert provider_names(server) == ["b", "c"]


def test_move_up_twice_by_keyboard_moves_one_provider_twice(page, server, web):
    add_providers(server, web, "a", "b", "c")
    last = group(open_admin(page), f"Provider {web.origin}/c")
    last.get_by_role("button", name="Move up").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(last).to_contain_text(f"1. {web.origin}/c")
    expect(last.get_by_role("button", name="Move up")).to_be_focused()
    assert provider_names(server) == ["c", "a", "b"]


def test_a_slow_test_shows_itself_wipes_nothing_and_fails_on_no_results(page, server, web):
    release = threading.Event()
    web.add("/full/search", FOUND)
    web.add("/empty/search", lambda _: release.wait(10) and Answer.json({"results": []}))
    add_providers(server, web, "full", "empty")
    full, empty = (group(page, f"Provider {web.origin}/{name}") for name in ("full", "empty"))
    open_admin(page)
    press(full, "Test")
    expect(full).to_contain_text("found 1 result")
    press(empty, "Test")
    expect(empty).to_contain_text("Testing…")
    name = page.get_by_label("Name of a new channel")
    name.fill("half-ty")
    release.set()
    expect(empty.locator(".badge")).to_have_text("Failed")
    expect(empty).to_contain_text("check that its own engines are on")
    expect(name).to_have_value("half-ty")
    expect(name).to_be_focused()
    page.get_by_text("Engines (").click()
    check_accessibility(page)
    page.get_by_text("Engines (").click()
    shoot(page, "admin")


def test_two_tabs_do_not_undo_each_others_switches(open_page, server):
    server.post("/channels", json={"id": "tabs"})
    tabs = {"web": open_admin(open_page()), "monitor": open_admin(open_page())}
    for label in ("Tools of tabs", "Default tools"):
        for category, tab in tabs.items():
            with tab.expect_response(lambda response: response.request.method == "PATCH"):
                group(tab, label).get_by_label(category).uncheck()
        expect(group(tabs["monitor"], label).get_by_label("web")).not_to_be_checked()
    assert server.get("/channels/tabs").json()["tools"] == ["kb", "research"]
    assert server.get("/settings").json()["default_tools"] == ["kb", "research"]
    server.patch("/settings", json={"switch_on": list(tabs)})


def test_a_bad_limit_or_name_gets_words_and_saves_nothing(page, server):
    name = open_admin(page).get_by_label("Name of a new channel")
    name.fill("my team")
    name.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Use up to 64 letters")
    name.fill("paced")
    name.press("Enter")
    channel = group(page, "Channel paced")
    limit = channel.get_by_label("Web calls a minute")
    for typed in ("", "-1", "2.5"):
        limit.fill(typed)
        limit.blur()
        expect(channel).to_contain_text("It stays at 5 calls a minute")
    shoot(page, "admin-limit")
    assert server.get("/channels/paced").json()["web_tools_rate_limit"] == 5
    limit.fill("12")
    limit.blur()
    expect(channel).to_contain_text("Saved: 12 calls a minute")
    assert server.get("/channels/paced").json()["web_tools_rate_limit"] == 12


def test_a_token_is_explained_issued_and_revoked_and_deletion_counts(page, server, web):
    url = web.add("/weirs", article("Weirs", PARTIAL))
    watch = {"action": "create", "url": url, "interval_seconds": 3600}
    server.post("/channels", json={"id": "team"})
    assert server.post("/v1/watch", json=watch, headers={"X-Outrider-Channel": "team"}).is_success
    team, dialog = group(open_admin(page), "Channel team"), page.get_by_role("dialog")
    expect(group(page, "Channel console").get_by_role("button")).to_have_text(["Delete"])

    press(team, "Issue token")
    expect(dialog.get_by_role("listitem")).to_contain_text(["1 page", "1 watch"])
    expect(dialog).to_contain_text("The 1 watch made through team will go on running")
    check_accessibility(page)
    shoot(page, "admin-token")
    assert not server.get("/channels/team").json()["has_token"]
    press(dialog, "Issue token")
    holder = {"Authorization": f"Bearer {dialog.locator('pre').inner_text()}"}
    press(dialog, "Close")
    for path in ("/one", "/two"):
        address = web.add(path, article(path, PARTIAL))
        assert server.post("/v1/fetch", json={"url": address}, headers=holder).is_success

    press(team, "Revoke token")
    press(dialog, "Revoke token")
    expect(team.get_by_text("Has a token")).to_be_hidden()
    assert server.get("/v1/tools", headers=holder).status_code == 401

    press(team, "Delete")
    expect(dialog.get_by_role("listitem")).to_contain_text(["2 pages", "0 watches"])
    shoot(page, "admin-delete")
    page.keyboard.press("Escape")
    assert server.get("/channels/team").is_success
    press(team, "Delete")
    press(dialog, "Delete channel")
    expect(team).to_have_count(0)
    assert server.get("/channels/team").status_code == 404


def test_a_console_channel_that_was_given_a_token_can_be_replaced(page, server):
    server.patch("/channels/console", json={"token": True})
    own = group(open_admin(page), "Channel console")
    expect(own).to_contain_text("does not see your pages")
    press(own, "Delete")
    press(page.get_by_role("dialog"), "Delete channel")
    expect(own).to_contain_text("Your own channel")
    assert not server.get("/channels/console/usage").json()["has_own_data"]
