"""The default browser tier: Camoufox, a Firefox that sites take for an ordinary one."""

import sys
from typing import TYPE_CHECKING, cast

import anyio

from outrider import FetchTier, Host, OutriderError, hookimpl
from outrider_fetcher_browser import BrowserTier

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

# Firefox would otherwise reach loopback, look up names and speak HTTP/3 past the proxy.
_PREFERENCES = {
    "network.proxy.allow_hijacking_localhost": True,
    "network.proxy.socks_remote_dns": True,
    "network.proxy.socks5_remote_dns": True,
    "network.proxy.failover_direct": False,
    "network.http.http3.enable": False,
    "security.enterprise_roots.enabled": True,  # Trust the system's authorities too.
}


class Camoufox(BrowserTier):
    name = "camoufox"
    priority = 30

    def lacks(self) -> str | None:
        from .downloads import missing_download

        missing = missing_download()
        return f"{missing}: run `outrider warmup --browser`" if missing else None

    async def install(self) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.install"]
        environ = self.host.proxies.environ()
        done = await anyio.run_process(command, stderr=None, env=environ, check=False)
        if done.returncode:
            cause = done.stdout.decode(errors="replace").strip() or "the installer stopped"
            hint = (
                "It comes from GitHub, whose rate limit GITHUB_TOKEN raises. "
                "An installed Chrome or Chromium works too."
            )
            message = f"Camoufox could not be installed: {cause}"
            raise OutriderError("browser_engine_unavailable", message, hint, status=503)

    async def launch(self, playwright: "Playwright", proxy: str, *, headless: bool) -> "Browser":
        await anyio.to_thread.run_sync(_check_download)
        from camoufox import AsyncNewBrowser, DefaultAddons

        browser = await AsyncNewBrowser(
            playwright,
            headless=headless,
            # Camoufox warns about any proxy that is not called localhost.
            proxy={"server": proxy.replace("127.0.0.1", "localhost")},
            block_webrtc=True,
            firefox_user_prefs=dict(_PREFERENCES),
            # Launching would download a missing add-on.
            exclude_addons=list(DefaultAddons),
        )
        return cast("Browser", browser)


def _check_download() -> None:
    """Raise if a launch would start a download, which only `warmup` may do."""
    from camoufox import fpgen_model, pkgman

    pkgman.camoufox_path(download_if_missing=False)
    if not fpgen_model.is_pinned():
        raise FileNotFoundError("its fingerprint model is not downloaded")


@hookimpl
def fetch_tiers(host: Host) -> list[FetchTier]:
    return [Camoufox(host)]
