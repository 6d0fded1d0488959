"""Get a document from the cheapest tier that can, escalating only on evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus

from outrider import (
    Call,
    Document,
    FetchTier,
    Host,
    Json,
    OutriderError,
    Reply,
    Request,
    View,
    Visit,
    clean_url,
    host_of,
    invalid,
    origin_of,
)

from ..settings import TIER_MEMORY
from .hedge import first_reply
from .request import PageRequest, load_login

_MAX_REFRESHES = 5
# One script-built page says little about its neighbours; several in a row do.
_SHELLS_TO_REMEMBER = 3
_WALL_STATUSES = (202, 401, 403, 405, 429, 503)
_GET_A_BROWSER = "Run `outrider warmup --browser`, or install Chrome or Chromium."
_STATUS_HINTS = {
    401: "The page needs a login: see `use_auth` and `headers`.",
    403: "The site refuses this client; it may need a login (`use_auth`).",
    404: "Check the address, or search for the page's new one.",
    410: "The page was removed; search for another source.",
    429: "The site asks for fewer requests; wait before trying again.",
}


@dataclass(frozen=True)
class Fetched:
    reply: Reply
    document: Document | None
    """None if the site confirmed the stored copy."""
    tier: FetchTier


async def fetch(call: Call, ask: PageRequest, validators: Mapping[str, str]) -> Fetched:
    login = load_login(call) if ask.use_auth else None
    cookies = tuple(login["cookies"]) if login else ()
    for _ in range(_MAX_REFRESHES):
        request = Request(ask.url, headers=ask.headers, cookies=cookies, timeout=ask.timeout)
        visit = Visit(request, ask.actions, ask.screenshot, login)
        found = await _escalate(call, ask, visit, validators)
        if not (found.document and found.document.redirect):
            return found
        target = clean_url(found.document.redirect)
        same_origin = origin_of(target) == origin_of(ask.url)
        ask, validators = replace(ask, url=target, headers=ask.headers if same_origin else {}), {}
        cookies = found.reply.cookies or cookies
    message = f"{host_of(ask.url)} sent its reader on more than {_MAX_REFRESHES} times."
    raise OutriderError("redirect_loop", message, "The page may need a login or a browser.")


def _candidates(host: Host, ask: PageRequest) -> list[FetchTier]:
    wants_browser = ask.render_js == "always" or bool(ask.actions) or ask.screenshot
    if wants_browser and ask.render_js == "never":
        raise invalid("Actions and screenshots need a browser, but render_js is `never`.")
    tiers = list(host.fetch_tiers.values())
    if wants_browser or ask.render_js == "never":
        tiers = [tier for tier in tiers if (tier.kind == "browser") == wants_browser]
    if wants_browser and all(tier.lacks() for tier in tiers):
        raise _no_browser("This call needs a browser, and none is installed.")
    if not tiers:
        hint = "Install outrider-fetcher-http."
        raise OutriderError("not_installed", "No fetch tier is installed.", hint, status=503)
    return tiers


def _no_browser(message: str) -> OutriderError:
    return OutriderError("browser_engine_unavailable", message, _GET_A_BROWSER, status=503)


async def _ask_tier(
    tier: FetchTier, tiers: Sequence[FetchTier], visit: Visit
) -> tuple[FetchTier, Reply]:
    """Return the reply, and the tier that got it."""
    backups = (each for each in tiers if each.kind == "tls-impersonation" and not each.lacks())
    if tier.kind == "http" and (backup := next(backups, None)):
        return await first_reply(tier, backup, visit)
    return tier, await tier.fetch(visit)


async def fetch_file(call: Call, request: Request, *, insist: bool = False) -> Reply:
    """Get a file as it is served, whatever its status, by the tiers that would get a page.

    With `insist`, a browser is tried after a plain refusal too, and not only after a bot check.
    """
    host = call.host
    tiers = _candidates(host, PageRequest(request.url))
    learnt = await host.store.get(call.owner, "site", origin_of(request.url)) or {}
    tiers.sort(key=lambda tier: tier.kind == "browser" or tier.name != learnt.get("tier"))
    refused: Reply | None = None
    obstacle, tried = None, set[str]()
    for asked in tiers:
        useless = asked.kind == "browser" and obstacle == "refusal" and not insist
        if useless or asked.kind in tried or asked.lacks():
            continue
        try:
            tier, reply = await _ask_tier(asked, tiers, Visit(request))
        except OutriderError:
            if refused is None:
                raise
            continue
        tried.update((asked.kind, tier.kind))
        document = await _extract(host, reply, View()) if "html" in reply.media_type else None
        obstacle = _obstacle(reply, document, rendered=tier.kind == "browser")
        if obstacle not in ("challenge", "refusal"):
            return reply
        refused = reply
    if refused is None:
        raise _no_browser("No fetch tier can be used.")
    if obstacle == "challenge":
        raise _explain(refused, obstacle, PageRequest(request.url), rendered=False)
    return refused


async def _escalate(
    call: Call, ask: PageRequest, visit: Visit, validators: Mapping[str, str]
) -> Fetched:
    host, site = call.host, origin_of(ask.url)
    tiers = _candidates(host, ask)
    learnt = await host.store.get(call.owner, "site", site) or {}
    # What worked before goes first; if it no longer does, the usual order follows.
    tiers.sort(key=lambda tier: tier.name != learnt.get("tier"))
    failure: OutriderError | None = None
    obstacle, tried = None, set[str]()
    for asked in tiers:
        browses = asked.kind == "browser"
        useless = (obstacle == "shell" and not browses) or (obstacle == "refusal" and browses)
        if useless or asked.kind in tried or asked.lacks():
            continue
        # A shell can stay the same while what its scripts show changes.
        headers = {**ask.headers, **({} if browses else validators)}
        try:
            tier, reply = await _ask_tier(
                asked, tiers, replace(visit, request=replace(visit.request, headers=headers))
            )
        except OutriderError as error:
            if error.reason.startswith("ssrf_") or asked.kind == "http":
                raise failure or error from None
            failure = error if obstacle == "shell" or not failure else failure
            continue
        tried.update((asked.kind, tier.kind))
        obstacle = obstacle if tier is asked else "refusal"
        if reply.status == HTTPStatus.NOT_MODIFIED and validators:
            return Fetched(reply, None, tier)
        document = await _extract(host, reply, ask.view)
        found = _obstacle(reply, document, rendered=browses)
        if found is None and document is not None:
            await _learn(call, site, learnt, tier, obstacle)
            return Fetched(reply, document, tier)
        obstacle, failure = found, _explain(reply, found, ask, rendered=browses)
        if found in (None, "error") or browses:
            break
    raise failure or _no_browser("No fetch tier can be used.")


async def _extract(host: Host, reply: Reply, view: View) -> Document | None:
    """Return None for a failed reply that cannot be a wall."""
    failed = reply.status >= HTTPStatus.MULTIPLE_CHOICES
    if failed and reply.status not in _WALL_STATUSES:
        return None
    for extractor in host.extractors.values():
        if extractor.accepts(reply):
            document = await extractor.extract(reply, View() if failed else view)
            return None if failed and document.wall != "challenge" else document
    if failed:
        return None
    if not reply.body.strip():
        return Document("")
    message = f"{host_of(reply.url)} served {reply.media_type or 'data'}, which cannot be read."
    hint = f"The installed extractors are: {', '.join(host.extractors) or 'none'}."
    raise OutriderError("unsupported_content", message, hint, status=422)


def _obstacle(reply: Reply, document: Document | None, *, rendered: bool) -> str | None:
    if reply.headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in reply.headers:
        return "challenge"
    if document is None:
        return "refusal" if reply.status == HTTPStatus.FORBIDDEN else None
    # Once its scripts have run, a page with little text is just a short page.
    settled = rendered and document.wall == "shell" and document.markdown.strip()
    return None if settled else document.wall


def _explain(
    reply: Reply, obstacle: str | None, ask: PageRequest, *, rendered: bool
) -> OutriderError:
    site = host_of(reply.url)
    details: Json = {"http_status": reply.status}
    if obstacle == "challenge":
        hint = "Use another source, or pass the check yourself with `outrider login URL`."
        message = f"{site} answered with a bot check in place of the page."
        return OutriderError("blocked_by_challenge", message, hint, details=details)
    if obstacle == "error":
        message = f"{site} served an error page, though with status {reply.status}."
        return OutriderError("error_page", message, _STATUS_HINTS[404], details=details)
    if obstacle == "shell":
        message = f"{site} served an empty frame that only its scripts would fill."
        if rendered:
            hint = "It stayed empty in a browser too; try a `wait_for` action, or `use_auth`."
        elif ask.render_js == "never":
            hint = "Call again with render_js set to `auto`."
        else:
            return _no_browser(f"{message} No browser is installed.")
        return OutriderError("empty_shell", message, hint, status=422, details=details)
    if reply.retry_after is not None:
        details["retry_after"] = round(reply.retry_after)
    hint = _STATUS_HINTS.get(reply.status, "Try again later, or use another source.")
    message = f"{site} answered HTTP {reply.status}."
    return OutriderError(f"http_{reply.status}", message, hint, details=details)


async def _learn(call: Call, site: str, learnt: Json, tier: FetchTier, passed: str | None) -> None:
    """`passed` is the obstacle that this tier got past."""
    store, seconds = call.host.store, call.host.settings[TIER_MEMORY]
    if passed:
        shells = learnt.get("shells", 0) + 1 if passed == "shell" else _SHELLS_TO_REMEMBER
        lesson = {"tier": tier.name} if shells >= _SHELLS_TO_REMEMBER else {"shells": shells}
        await store.put(call.owner, "site", site, lesson, seconds)
    elif learnt and tier.kind == "http":
        await store.put(call.owner, "site", site, None)
