"""The Jobs view and a job's card, in Chromium."""

import threading

from console import check_accessibility, run_tool, shoot
from playwright.sync_api import expect

from outrider.testing import Answer, article
from support import PARTIAL

TWO_POLLS_MS = 2300


def start(server, tool, **arguments):
    reply = server.post(f"/v1/{tool}", json=arguments | {"background": True})
    return reply.json()["job_id"]


def status(server, job_id, **more):
    return server.post("/v1/jobs", json={"action": "status", "job_id": job_id} | more).json()


def polls_in_a_while(page):
    # A poll may be on its way as the last one ends.
    page.wait_for_timeout(300)
    seen = []
    page.on("request", lambda request: seen.append(request.url))
    page.wait_for_timeout(TWO_POLLS_MS)
    return [url for url in seen if url.endswith("/v1/jobs")]


def test_a_crawl_is_followed_through_a_reload_and_cancelled_after_asking(page, server, web):
    release = threading.Event()
    links = "".join(f'<a href="/site/{name}">{name}</a> ' for name in ("gone", "ok", "slow"))
    url = web.add("/site/", Answer(f"<title>Site</title><main><p>{PARTIAL}</p>{links}</main>"))
    web.add("/site/ok", Answer(f"<title>Weirs</title><p>{'A weir raises the river. ' * 20}"))
    web.add("/site/slow", lambda _: release.wait(25) and article("Slow", PARTIAL))
    job_id = start(server, "crawl", url=url)
    page.get_by_role("link", name="Jobs").click()
    card = page.locator(".card", has_text=url)
    expect(card).to_contain_text("2 pages, 1 error")
    page.get_by_role("link", name="Admin").click()
    assert polls_in_a_while(page) == []
    page.get_by_role("link", name="Jobs").click()
    page.reload()
    expect(card).to_contain_text("Running")
    expect(card.get_by_role("progressbar")).to_be_visible()
    shoot(page, "jobs-running")

    card.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 pages, 1 error")
    assert status(server, job_id)["status"] == "running"
    expect(page.get_by_role("button", name="Keep running")).to_be_focused()
    page.get_by_role("button", name="Stop job").click()
    expect(card).to_contain_text("Cancelled")
    card.get_by_role("button", name="Errors").click()
    expect(card.locator(".job-errors li")).to_have_text([f"{url}goneNot found (404)"])
    card.get_by_role("button", name="Result").click()
    expect(card).to_contain_text("Weirs")
    expect(card).to_contain_text("Read 2 pages")
    assert card.inner_text().count("2 pages") == 1
    expect(card).not_to_contain_text("not read")
    release.set()
    assert polls_in_a_while(page) == []
    check_accessibility(page)
    shoot(page, "jobs-cancelled")


def test_a_long_result_comes_in_pages_and_stays_text(page, server, web):
    urls = [
        web.add(f"/many/{number}", article(f"Part {number} <img src=x>", f"{number}. {PARTIAL}"))
        for number in range(23)
    ]
    assert status(server, start(server, "fetch", urls=urls), wait_seconds=30)["status"] == "done"
    page.get_by_role("link", name="Jobs").click()
    card = page.locator(".card", has_text="and 22 more")
    card.get_by_role("button", name="Result").click()
    expect(card).to_contain_text("1 to 20 of 23")
    expect(card).not_to_contain_text("Part 22")
    card.get_by_role("button", name="Next").click()
    expect(card).to_contain_text("21 to 23 of 23")
    expect(card).to_contain_text("Part 22")
    expect(card).not_to_contain_text("Read 3 of 3")
    assert page.locator("img").count() == 0
    shoot(page, "jobs-result")
    card.get_by_role("button", name="Previous").click()
    expect(card).to_contain_text("1 to 20 of 23")


def test_a_job_that_ends_does_not_move_the_reader(page, server, web):
    release = threading.Event()
    url = web.add("/late", lambda _: release.wait(25) and Answer(status=500))
    start(server, "crawl", url=url)
    page.set_viewport_size({"width": 390, "height": 200})
    page.get_by_role("link", name="Jobs").click()
    card, refresh = page.locator(".card", has_text=url), page.get_by_role("button", name="Refresh")
    expect(card).to_contain_text("Running")
    refresh.focus()
    page.evaluate("scrollTo(0, 60)")
    release.set()
    expect(card.locator(".notice.error")).to_contain_text("500")
    expect(refresh).to_be_focused()
    assert page.evaluate("scrollY") == 60


def test_the_card_of_a_crawl_from_the_bar_is_live_and_ends_in_its_result(page, web):
    release = threading.Event()
    url = web.add("/bar/", lambda _: release.wait(25) and article("Sluices", PARTIAL))
    card = run_tool(page, "crawl", url)
    expect(card.get_by_role("button", name="Cancel")).to_be_visible()
    release.set()
    expect(card.locator(".job .badge")).to_have_text("Done")
    expect(card).to_contain_text("Sluices")
    assert polls_in_a_while(page) == []
