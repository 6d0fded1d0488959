"""Calls in flight, and the history of replies."""

import threading

import pytest
from console import check_accessibility, run_tool, shoot
from playwright.sync_api import expect

from outrider.testing import Answer, article

LONG = [f"Paragraph {number} tells how weir {number} holds back the river." for number in range(60)]


@pytest.fixture
def slow(web, request):
    """The address of a page that is served only once the event is set."""
    release = threading.Event()

    def answer(seen):
        release.wait(20)
        return Answer(article("Locks", "A lock lifts boats past the weir.", *LONG))

    yield web.add(f"/{request.node.name}", answer), release
    release.set()


def test_run_starts_once_and_its_end_moves_nothing(page, web, slow):
    url, release = slow
    page.get_by_label("Tool", exact=True).select_option("fetch")
    page.get_by_label("Input").fill(url)
    page.get_by_role("button", name="Run", exact=True).dblclick()
    page.keyboard.press("Enter")
    cards = page.locator("#log .slot")
    expect(cards).to_contain_text(["Running…"])
    expect(cards).to_have_count(1)
    shoot(page, "running")
    run_tool(page, "fetch", web.add("/weirs", article("Weirs", *LONG)))
    reading = cards.last.get_by_text("Paragraph 30 ").first
    reading.scroll_into_view_if_needed()
    page.keyboard.type("half typed")
    before = reading.bounding_box()["y"]
    release.set()
    expect(cards.first).to_contain_text("lifts boats")
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)
    expect(page.get_by_label("Input")).to_have_value("half typed")
    expect(page.get_by_label("Input")).to_be_focused()


def test_a_call_can_be_stopped_and_goes_on_behind_another_view(page, slow):
    url, release = slow
    card = run_tool(page, "fetch", url)
    card.get_by_role("button", name="Stop").click()
    expect(card).to_contain_text("Stopped")
    card.get_by_role("button", name="Rerun").click()
    expect(page.get_by_text("Running…")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Stopped before")).to_have_count(2)
    card.get_by_role("button", name="Rerun").click()
    page.get_by_role("link", name="Cache").click()
    expect(page.locator("#cache-view")).to_be_visible()
    release.set()
    page.get_by_role("link", name="Run").click()
    expect(page.locator("#log .slot").last).to_contain_text("lifts boats")


def test_history_outlasts_a_reload_and_a_change_of_channel(page, server, web):
    server.post("/channels", json={"id": "other"})
    for name in ("mills", "dams"):
        url = web.add(f"/{name}", article(name, f"All about {name}.", *LONG))
        expect(run_tool(page, "fetch", url)).to_contain_text(f"All about {name}")
    page.reload()
    expect(page.locator("#log .slot")).to_contain_text(["All about mills", "All about dams"])
    expect(page.get_by_text("All about dams").first).to_be_in_viewport()
    shoot(page, "history")
    page.get_by_label("Channel").select_option("other")
    expect(page.locator("#welcome")).to_contain_text("2 earlier calls")
    page.get_by_label("Channel").select_option("console")
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#log .slot")).to_have_count(1)
    page.reload()
    expect(page.locator("#log .slot")).to_contain_text(["All about dams"])
    expect(page.locator("#log .slot")).to_have_count(1)
    assert web.hits("/dams") == 1


def test_when_storage_is_full_old_replies_give_way_and_their_calls_stay(page):
    page.evaluate("sessionStorage.filler = 'x'.repeat(3_000_000)")
    page.route("**/v1/cache", lambda route: route.fulfill(json={"results": [], "pad": "x" * 10**6}))
    for word in ("one", "two", "three"):
        expect(run_tool(page, "cache", word).locator(".reply")).to_be_visible()
    page.reload()
    cards = page.locator("#log .slot")
    expect(cards).to_have_count(3)
    expect(cards.first).to_contain_text("no room to keep this reply")
    expect(cards.last.locator(".reply")).to_be_visible()


def test_a_crawl_is_a_job_through_a_reload(page, server, web, slow):
    url, release = slow
    card = run_tool(page, "crawl", url, max_pages=1)
    expect(card.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(card.get_by_role("button", name="Cancel")).to_be_visible()
    check_accessibility(page)
    shoot(page, "run-job")
    release.set()
    expect(card.locator(".reply")).to_contain_text("Locks")
    assert len(server.post("/v1/jobs", json={"action": "list"}).json()["jobs"]) == 1
