"""Carry an engine's requests: if they may go, to the configured origin, and as a browser if need be."""

from dataclasses import replace
from http import HTTPStatus

from outrider import (
    Engine,
    EngineError,
    FetchTier,
    Host,
    Reply,
    Request,
    Visit,
    clean_url,
    content_hash,
    host_of,
    origin_of,
)

from ..settings import TIER_MEMORY, url_setting
from . import health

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
}
_NAVIGATION_HEADERS = {"sec-fetch-user": "?1", "upgrade-insecure-requests": "1"}


async def deliver(host: Host, engine: Engine, request: Request) -> Reply:
    await _check_service(host, engine, request.url)
    if engine.scraped:
        return await _send(host, engine, request, as_browser=True)
    if _tls_tier(host) is None:
        return await _send(host, engine, request, as_browser=False)
    # A new contact or address may be welcome where the old one was not.
    client = (host.user_agent, host.settings[url_setting(engine.name)], origin_of(request.url))
    key = ("*", "engine", f"tier:{content_hash(repr(client))}")
    if await host.store.records.get(*key):
        return await _send(host, engine, request, as_browser=True)
    reply = await _send(host, engine, request, as_browser=False)
    if not _is_refusal(engine, reply):
        return reply
    reply = await _send(host, engine, request, as_browser=True)
    if reply.status == HTTPStatus.OK:
        await host.store.records.put(*key, {"as_browser": True}, host.settings[TIER_MEMORY])
    return reply


def _serves(engine: Engine, url: str) -> bool:
    return any(f".{host_of(url)}".endswith(f".{domain}") for domain in engine.domains)


async def _check_service(host: Host, engine: Engine, url: str) -> None:
    """An engine that asks another's service must respect that one's rest."""
    if _serves(engine, url):
        return
    for other in host.engines.values():
        if _serves(other, url) and await health.is_off_limits(host, other.name):
            raise EngineError("blocked", f"{other.name} is resting", skipped=True)


def _is_refusal(engine: Engine, reply: Reply) -> bool:
    """Some services say 403 for a spent limit or a wrong setting, which no handshake mends."""
    if reply.status != HTTPStatus.FORBIDDEN:
        return False
    try:
        engine.read(reply)
    except EngineError as error:
        return error.kind == "blocked"
    return False


def _tls_tier(host: Host) -> FetchTier | None:
    tiers = host.fetch_tiers.values()
    return next((t for t in tiers if t.impersonates and not t.renders and not t.lacks()), None)


async def _send(host: Host, engine: Engine, request: Request, *, as_browser: bool) -> Reply:
    # Waiting for a quota would hold up the search, so the engine sits this one out.
    if engine.quota and (wait := await health.spend_quota(host, *engine.quota)):
        raise EngineError("rate_limited", f"its next turn is in {wait:.0f} s", skipped=True)
    headers = {name.lower(): value for name, value in request.headers.items()}
    if as_browser and "referer" in headers:
        # A browser says `none` only for a typed address, which has no referrer.
        same_origin = origin_of(headers["referer"]) == origin_of(request.url)
        headers.setdefault("sec-fetch-site", "same-origin" if same_origin else "cross-site")
    request = replace(request, headers=headers)
    if not request.trusted and (origin := host.settings[url_setting(engine.name)]):
        path = request.url.removeprefix(origin_of(request.url))
        request = replace(request, url=clean_url(origin).rstrip("/") + path, trusted=True)
    if not as_browser:
        return await host.http.send(request)
    if tier := _tls_tier(host):
        return await tier.fetch(Visit(request))
    headers = _BROWSER_HEADERS | headers
    if headers["sec-fetch-mode"] == "navigate":
        headers = _NAVIGATION_HEADERS | headers
    return await host.http.send(replace(request, headers=headers))
