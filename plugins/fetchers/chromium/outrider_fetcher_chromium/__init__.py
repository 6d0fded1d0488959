"""A browser tier on the Chrome, Chromium or Edge that is already installed."""

import os
import shutil
from typing import TYPE_CHECKING

from outrider import FetchTier, Host, Json, Setting, hookimpl
from outrider_fetcher_browser import BrowserTier

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

CHROMIUM_PATH = Setting("CHROMIUM_PATH", "", "Chrome or Chromium; by default it is looked for.")
_USUAL = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_DISABLED_FEATURES = (
    # It describes each form of a page to Google, through that page's own proxy.
    "AutofillServerCommunication",
    # Chromium heeds only the last --disable-features, so Playwright's own list is repeated.
    "AutoDeElevate",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "BlockOriginHeaderModificationOnRedirect",
    "BoundaryEventDispatchTracksNodeRemoval",
    "DestroyProfileOnBrowserClose",
    "DialMediaRouteProvider",
    "GlobalMediaControls",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "ThirdPartyStoragePartitioning",
    "Translate",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
_FLAGS = [
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    # Neither QUIC nor WebRTC would go through the proxy that guards addresses.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class Chromium(BrowserTier):
    name = "chromium"
    priority = 40

    def _program(self) -> str | None:
        given = self.host.settings[CHROMIUM_PATH]
        places = (shutil.which(os.path.expandvars(p)) for p in ([given] if given else _USUAL))
        return next(filter(None, places), None)

    def lacks(self) -> str | None:
        remedy = "Chrome or Chromium: install one, or run `outrider config set chromium_path PATH`"
        return None if self._program() else remedy

    async def launch(self, playwright: "Playwright", proxy: str, *, headless: bool) -> "Browser":
        return await playwright.chromium.launch(
            executable_path=self._program(),
            headless=headless,
            args=_FLAGS,
            proxy={"server": proxy},
            # Chromium cannot use its sandbox as root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        )

    async def context_options(self, browser: "Browser") -> Json:
        session = await browser.new_browser_cdp_session()
        agent = (await session.send("Browser.getVersion"))["userAgent"]
        await session.detach()
        return {"user_agent": agent.replace("HeadlessChrome", "Chrome")}


@hookimpl
def fetch_tiers(host: Host) -> list[FetchTier]:
    return [Chromium(host)]


@hookimpl
def settings() -> list[Setting[str]]:
    return [CHROMIUM_PATH]
