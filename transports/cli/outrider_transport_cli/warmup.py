"""`outrider warmup`."""

import sys
from argparse import Namespace

from outrider import Host, LocalModel, OutriderError


async def run(host: Host, options: Namespace) -> int:
    if options.models or options.multilingual or not options.browser:
        await warm_models(host, on_demand=options.multilingual)
    if options.browser:
        await _warm_browser(host)
    return 0


async def warm_models(host: Host, *, on_demand: bool = False) -> None:
    models: list[tuple[str, LocalModel | None]] = [] if host.rankers else [("reranker", None)]
    for ranker in host.rankers.values():
        # A plugin's ranker need not inherit the protocol's default.
        if not getattr(ranker, "on_demand", False):
            models.append(("reranker", ranker))
        elif on_demand:
            models.append(("multilingual reranker", ranker))
    for role, model in [*models, ("embedder", host.embedder)]:
        if model is not None and model.lacks():
            print(f"Installing the {role}...", file=sys.stderr)
            await model.install()
        print(f"{role}: {'ready' if model else 'off'}")


async def _warm_browser(host: Host) -> None:
    browser = next((tier for tier in host.fetch_tiers.values() if tier.kind == "browser"), None)
    if browser is None:
        hint = "Install outrider-fetcher-camoufox or outrider-fetcher-chromium."
        raise OutriderError("not_installed", "No browser plugin is installed.", hint, status=503)
    # `lacks` is only a quick look, so a tier that seems ready is asked too.
    await browser.install()
    if lack := browser.lacks():
        message, hint = f"{browser.name} is not ready.", f"It lacks {lack}."
        raise OutriderError("browser_engine_unavailable", message, hint, status=503)
    print(f"{browser.name}: ready")
