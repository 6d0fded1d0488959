"""Answer from the store where that is right, and otherwise fetch and store."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace

import anyio

from outrider import Call, Document, Host, OutriderError, Page, Scope, host_of, require_network

from ..settings import CACHE_TTL
from . import tiers
from .freshness import lifetime, may_store
from .request import PageRequest, PageResult, login_path, normalized, scope_for, view_key

_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_OUTAGES = ("fetch_failed", "timeout", "blocked_by_challenge", "error_page", "http_429", "http_5")
_UNSTORED_PAGES = 32


@dataclass
class _Flight:
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: PageResult | OutriderError | None = None


class _Memory:
    def __init__(self, host: Host) -> None:
        self.flights: dict[object, _Flight] = {}
        self.unstored: OrderedDict[tuple[Scope, str, str], Page] = OrderedDict()
        """Pages marked `no-store`: a cut reply can be continued, though the disk never has them."""


async def recall(call: Call, request: PageRequest) -> Page | None:
    """Return the last copy of a page, however old, without going out."""
    request = normalized(request)
    key = (scope_for(call, request), request.url, view_key(request.view))
    return call.host.shared(_Memory).unstored.get(key) or await call.host.store.page(*key)


async def snapshot_by_hash(call: Call, request: PageRequest, hash_prefix: str) -> Page:
    """Look on the shelf of `ask`, and among the owner's public pages."""
    scope = scope_for(call, normalized(request) if request.url else request)
    scopes = dict.fromkeys((scope, Scope(scope.owner)))
    found = [
        page
        for key, page in call.host.shared(_Memory).unstored.items()
        if key[0] in scopes and page.content_hash.startswith(hash_prefix.lower())
    ]
    for each in scopes:
        found += await call.host.store.snapshots(each, hash_prefix)
    if not found:
        hint = "It may have been cleared; read the page again by its address."
        raise OutriderError("cache_miss", "No stored snapshot has that hash.", hint, status=404)
    return next((page for page in found if page.url == request.url), found[0])


async def read(call: Call, request: PageRequest) -> PageResult:
    found = await _read_once(call, normalized(request))
    if request.vet and found.reply is None:
        request.vet(found.page)
    return found


async def _read_once(call: Call, request: PageRequest) -> PageResult:
    """Callers who want the same page at the same time share one request."""
    scope, view = scope_for(call, request), view_key(request.view)
    takes_any = request.cache in ("any", "only") or (request.cache == "fresh" and not call.online)
    if takes_any and (page := await recall(call, request)):
        expired = page.fresh_until <= time.time()
        return PageResult(page, cached=True, stale="It was not revalidated." if expired else None)
    if request.cache == "only":
        hint = "Fetch it first, or call again in the default mode."
        raise OutriderError("cache_miss", "That page is not stored.", hint, status=404)
    require_network()
    flights = call.host.shared(_Memory).flights
    key = (
        scope,
        request.url,
        view,
        request.cache,
        request.render_js,
        request.screenshot,
        request.keep,
        request.vet,
        request.may_be_empty,
    )
    while (flight := flights.get(key)) and not request.actions:
        await flight.done.wait()
        if isinstance(flight.outcome, OutriderError):
            raise flight.outcome
        if flight.outcome:
            return flight.outcome
    flight = flights[key] = _Flight()
    try:
        flight.outcome = await _read(call, request, scope, view)
        return flight.outcome
    except OutriderError as error:
        flight.outcome = error
        raise
    finally:
        flights.pop(key, None)
        flight.done.set()


def _suits(call: Call, request: PageRequest, page: Page) -> bool:
    """Say whether a stored copy is the kind of answer that is asked for."""
    if request.actions or request.screenshot:
        return False
    login = login_path(call.host)
    if request.use_auth and not (login.exists() and login.stat().st_mtime < page.fetched_at):
        return False
    return request.render_js != "always" or page.details.get("method") == "browser"


async def _read(call: Call, request: PageRequest, scope: Scope, view: str) -> PageResult:
    old = await call.host.store.page(scope, request.url, view)
    usable = old if old and request.cache != "never" and _suits(call, request, old) else None
    is_fresh = usable and usable.fresh_until > time.time()
    can_confirm = usable and usable.details.get("validators")
    if (
        usable
        and is_fresh
        and (request.cache == "fresh" or (request.cache == "confirmed" and not can_confirm))
    ):
        return PageResult(usable, cached=True)
    # Validators belong to one address, and a redirect may now end at another.
    known = usable.details.get("validators", {}) if usable and usable.url == request.url else {}
    if request.before_request:
        await request.before_request()
    try:
        fetched = await tiers.fetch(call, request, known)
        if fetched.document is None and fetched.reply.url != request.url:
            fetched = await tiers.fetch(call, request, {})
    except OutriderError as error:
        if usable and request.cache == "fresh" and error.reason.startswith(_OUTAGES):
            return PageResult(usable, cached=True, stale=error.message)
        raise
    reply = fetched.reply
    page = _page_of(call.host, fetched, usable, view)
    if not (page.markdown.strip() or reply.extras):
        if request.may_be_empty:
            return PageResult(page, stored=False, reply=reply)
        message = f"{host_of(reply.url)} served a page without any text."
        raise OutriderError("empty_page", message, "Check the address.", status=422)
    if request.vet:
        request.vet(page)
    stored = request.keep or may_store(reply.headers)
    unstored = call.host.shared(_Memory).unstored
    old = unstored.pop((scope, request.url, view), old)
    if stored:
        await call.host.store.save(scope, page, request.url)
    else:
        unstored[scope, request.url, view] = unstored[scope, page.url, view] = page
        while len(unstored) > _UNSTORED_PAGES:
            unstored.popitem(last=False)
    return PageResult(page, fetched.document is None, previous=old, stored=stored, reply=reply)


def _page_of(host: Host, fetched: tiers.Fetched, confirmed: Page | None, view: str) -> Page:
    reply, document, now = fetched.reply, fetched.document, time.time()
    if document is None and confirmed is not None:
        seconds = lifetime(reply.headers, confirmed.details["lifetime"])
        return replace(confirmed, fetched_at=now, fresh_until=now + seconds)
    document = document or Document("")
    seconds = lifetime(reply.headers, host.settings[CACHE_TTL])
    validators = {
        request: reply.headers[told]
        for told, request in _VALIDATORS.items()
        if told in reply.headers
    }
    details = {
        "method": fetched.tier.kind,
        "status": reply.status,
        "lifetime": seconds,
        "validators": {} if fetched.tier.kind == "browser" else validators,
        "metadata": document.metadata,
        "links": list(document.links),
        "images": list(document.images),
        "omitted": document.omitted,
    }
    return Page(reply.url, document.title, document.markdown, now, now + seconds, view, details)
