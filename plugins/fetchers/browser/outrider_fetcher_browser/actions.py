"""The steps that a caller asks for before the page is read."""

import base64
from collections.abc import Sequence

import anyio
from playwright.async_api import Error, FloatRect, Page

from outrider import Json

_TIMEOUT_MS = 5000
# A page can be of any length, and its picture is held in memory.
_MAX_HEIGHT = 16_000
_SCROLL = "([sign, amount]) => scrollBy(0, sign * (amount ?? innerHeight))"


async def screenshot(page: Page, *, full_page: bool = False) -> str:
    width = await page.evaluate("innerWidth") if full_page else 0
    clip = FloatRect(x=0, y=0, width=width, height=_MAX_HEIGHT) if full_page else None
    picture = await page.screenshot(type="png", full_page=full_page, clip=clip)
    return base64.b64encode(picture).decode()


async def _act(page: Page, action: Json) -> Json:
    kind, timeout = action["type"], action.get("timeout", _TIMEOUT_MS)
    if kind == "screenshot":
        return {"screenshot": await screenshot(page)}
    if kind == "wait":
        await anyio.sleep(action.get("ms", 1000) / 1000)
    elif kind == "scroll":
        sign = -1 if action.get("direction") == "up" else 1
        await page.evaluate(_SCROLL, [sign, action.get("amount")])
    elif kind == "wait_for":
        await page.locator(action["selector"]).first.wait_for(timeout=timeout)
    elif kind == "press":
        await page.keyboard.press(action.get("text", "Enter"))
    elif kind == "click":
        await page.locator(action["selector"]).first.click(timeout=timeout)
    else:
        await page.locator(action["selector"]).first.fill(action.get("text", ""), timeout=timeout)
    return {}


async def perform(page: Page, actions: Sequence[Json]) -> list[Json]:
    """A failed step is reported and the rest still run: a banner to close may not be there."""
    results = []
    for index, action in enumerate(actions):
        result = {"action_index": index, "type": action["type"], "success": True}
        try:
            result |= await _act(page, action)
        except Error as error:
            # Only the first line: the call log below it repeats what was typed.
            result |= {"success": False, "error": error.message.partition("\n")[0]}
        results.append(result)
    return results
