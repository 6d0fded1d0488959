"""Carry an engine's requests: to the configured origin, and as a browser if it is scraped."""

from dataclasses import replace

from outrider import Engine, Host, Reply, Request, Visit, clean_url, origin_of

from .options import url_setting

_BROWSER_HEADERS = {
    "user-agent": (
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
        "Chrome/150.0.0.0 Safari/537.36"
    ),
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-language": "en-US,en;q=0.9",
    "sec-fetch-dest": "document",
    "sec-fetch-mode": "navigate",
    "sec-fetch-site": "none",
    "sec-fetch-user": "?1",
}


async def deliver(host: Host, engine: Engine, request: Request) -> Reply:
    if not request.trusted and (origin := host.settings[url_setting(engine.name)]):
        path = request.url.removeprefix(origin_of(request.url))
        request = replace(request, url=clean_url(origin).rstrip("/") + path, trusted=True)
    if not engine.scraped:
        return await host.http.send(request)
    for tier in host.fetch_tiers.values():
        if tier.kind == "tls-impersonation" and not tier.lacks():
            return await tier.fetch(Visit(request))
    own = {name.lower(): value for name, value in request.headers.items()}
    return await host.http.send(replace(request, headers=_BROWSER_HEADERS | own))
