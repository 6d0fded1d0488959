"""What the console's browser tests share."""

import os

from node import node_project
from playwright.sync_api import expect

ADMIN_TOKEN = "admin"
DESK = {"width": 1100, "height": 760}
PHONE = {"width": 390, "height": 760}


def sign_in(page, token=ADMIN_TOKEN):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Input", exact=True)).to_be_visible()


def run_tool(page, tool, text="", **options):
    """Run a tool from the bar, with options by their names in its schema. Return its card."""
    cards = page.locator("#log > .slot > .card")
    before = cards.count()
    page.get_by_label("Tool", exact=True).select_option(tool)
    for name, value in options.items():
        set_option(page, name, value)
    if text:
        page.get_by_label("Input", exact=True).fill(text)
    page.get_by_role("button", name="Run", exact=True).click()
    return cards.nth(before)


def set_option(page, name, value):
    if page.locator("#options").is_hidden():
        page.get_by_role("button", name="Options").click()
    control = page.locator(f"#options [name={name}]")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if control.evaluate("node => node.tagName") == "SELECT":
        control.select_option(text)
    else:
        control.fill(text)


def shoot(page, name):
    """With SCREENSHOTS set to a folder, save the view there at desk and phone widths."""
    if folder := os.environ.get("SCREENSHOTS"):
        before = page.viewport_size
        for suffix, size in (("", DESK), ("-phone", PHONE)):
            page.set_viewport_size(size)
            page.screenshot(path=f"{folder}/{name}{suffix}.png")
        page.set_viewport_size(before)


def check_accessibility(page):
    """Fail on a serious finding of axe-core, in light or in dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate((node_project() / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        serious = [
            (rule["id"], node["html"], node["failureSummary"])
            for rule in found["violations"]
            for node in rule["nodes"]
            if rule["impact"] in ("serious", "critical")
        ]
        assert serious == [], f"{scheme}: {serious}"
