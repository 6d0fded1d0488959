"""`outrider login URL`: the user signs in, and the browser's state is kept."""

import json
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import BrowserContext, Error, async_playwright

from outrider import Host, OutriderError, clean_url
from outrider_lib_core.pages import login_path

from . import BrowserTier
from .pool import cannot_start
from .proxy import Proxy


def _save(path: Path, state: Any) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    with open(
        draft, "w", encoding="utf-8", opener=lambda p, flags: os.open(p, flags, 0o600)
    ) as file:
        json.dump(state, file)
    draft.replace(path)


def _earlier(path: Path) -> Any:
    """Logins to other sites are kept, unless the file is missing or damaged."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


async def _until_closed(context: BrowserContext) -> Any:
    """Return the last state. The browser may quit with its window, so it is read all along."""
    state: Any = {"cookies": [], "origins": []}
    with suppress(Error):
        while context.pages:
            state["cookies"] = await context.cookies()
            await anyio.sleep(0.3)
        state = await context.storage_state()
    return state


async def run(host: Host, options: Namespace) -> int:
    url, path = clean_url(options.url), login_path(host)
    tiers = [tier for tier in host.fetch_tiers.values() if isinstance(tier, BrowserTier)]
    tier = next((tier for tier in tiers if not tier.lacks()), None)
    if tier is None:
        hint = "Run `outrider warmup --browser`, or install Chrome or Chromium."
        raise OutriderError(
            "browser_engine_unavailable", "No browser is installed.", hint, status=503
        )
    proxy, dead_end = Proxy(host.guard, metered=False), Proxy(None)
    async with proxy.listening(), dead_end.listening(), async_playwright() as playwright:
        try:
            browser = await tier.launch(playwright, dead_end.url, headless=False)
        except Exception as error:
            failure = cannot_start(tier, error)
            failure.hint = (
                f"It needs a screen. Or sign in on another machine, and copy its {path.name}."
            )
            raise failure from error
        earlier = _earlier(path)
        context = await browser.new_context(
            proxy={"server": proxy.url, "bypass": "<-loopback>"},
            storage_state=earlier,
            no_viewport=True,
        )
        try:
            await (await context.new_page()).goto(url, wait_until="commit")
        except Error as error:
            failure = OutriderError("fetch_failed", "The page did not load.", "Check the address.")
            raise next(iter(proxy.failures.values()), failure) from error
        print("Sign in, then close the browser window.", file=sys.stderr)
        state = await _until_closed(context)
        _save(path, state | {"origins": state["origins"] or (earlier or {}).get("origins", [])})
        await browser.close()
    print(f"Saved {len(state['cookies'])} cookies to {path}.")
    return 0
