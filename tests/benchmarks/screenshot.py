"""Take the README's picture of the console."""

import shutil

from harness import server
from playwright.sync_api import sync_playwright

from outrider.testing import Answer, Web, article
from support import ROOT

PAGES = {
    "Partial indexes": "A partial index helps when queries ask for a small share of a table. It covers only the rows that satisfy its predicate, so it stays small and is cheap to update.",
    "Choosing an index": "An index helps when a query reads few rows. For orders that are still unpaid, a partial index leaves out the many that are settled.",
    "Vacuum": "Vacuum reclaims the space of dead rows, in the table and in each index.",
}

with Web() as web, server(web) as client, sync_playwright() as driver:
    rows = [
        {"url": web.add(f"/{n}", article(title, text)), "title": title, "content": text[:110]}
        for n, (title, text) in enumerate(PAGES.items())
    ]
    web.add("/search", Answer.json({"results": rows}))
    client.post("/v1/search", json={"query": "vacuum"})
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1100, "height": 780})
    page.goto(str(client.base_url))
    page.get_by_role("button", name="Options").click()
    page.get_by_label("Results", exact=True).fill("2")
    page.get_by_role("button", name="Options").click()
    page.get_by_label("Input").fill("When does a partial index help?")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Show in the page").first.wait_for()
    page.screenshot(path=ROOT / "docs" / "console.png")
