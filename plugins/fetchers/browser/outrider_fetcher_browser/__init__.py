"""What the browser tiers share: one Playwright driver, its pool, and `outrider login`."""

from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outrider import Command, FetchTier, Host, Json, Reply, Setting, Visit, hookimpl, lazy

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

BROWSER_PAGES = Setting("BROWSER_PAGES", 3, "The most pages open in browsers at once.")
BROWSER_IDLE = Setting("BROWSER_IDLE", 60.0, "Seconds after which an unused browser is closed.")


class BrowserTier(FetchTier):
    """Subclass this and write `launch`."""

    kind = "browser"
    impersonates = renders = True

    def __init__(self, host: Host) -> None:
        self.host = host

    async def launch(self, playwright: "Playwright", proxy: str, *, headless: bool) -> "Browser":
        """Start the browser, with all of its own traffic sent to `proxy`."""
        raise NotImplementedError

    async def context_options(self, browser: "Browser") -> Json:
        return {}

    async def fetch(self, visit: Visit) -> Reply:
        from .visit import render

        return await render(self, visit)


def _login_flags(parser: ArgumentParser) -> None:
    parser.add_argument("url", help="the page on which to sign in")
    parser.add_argument(
        "--file", type=Path, help="write the login there, for another machine, and not to the store"
    )


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_fetcher_browser.login:run"), host)
    summary = "Sign in to a site in a browser window, for `use_auth`."
    return [Command("login", summary, run, _login_flags, 80)]


@hookimpl
def settings() -> list[Setting[Any]]:
    return [BROWSER_PAGES, BROWSER_IDLE]
