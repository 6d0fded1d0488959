"""Answer from the store where that is right, and otherwise fetch and store."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace

import anyio

from outrider import Call, Document, Host, OutriderError, Page, Shelf, host_of, require_network

from . import CACHE_TTL, tiers
from .asking import Ask, Read, cleaned, login_path, shelf_for, view_key
from .freshness import lifetime, may_store

_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_OUTAGES = ("fetch_failed", "timeout", "blocked_by_challenge", "error_page", "http_429", "http_5")
_UNSTORED_PAGES = 32


@dataclass
class _Flight:
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: Read | OutriderError | None = None


class _Memory:
    def __init__(self, host: Host) -> None:
        self.flights: dict[object, _Flight] = {}
        self.unstored: OrderedDict[tuple[Shelf, str, str], Page] = OrderedDict()
        """Pages marked `no-store`: a cut reply can be continued, though the disk never has them."""


async def recall(call: Call, ask: Ask) -> Page | None:
    """Return the last copy of a page, however old, without going out."""
    ask = cleaned(ask)
    key = (shelf_for(call, ask), ask.url, view_key(ask.view))
    return call.host.shared(_Memory).unstored.get(key) or await call.host.store.page(*key)


async def snapshot_by_hash(call: Call, ask: Ask, hash_prefix: str) -> Page:
    """Look on the shelf of `ask`, and among the owner's public pages."""
    shelf = shelf_for(call, cleaned(ask) if ask.url else ask)
    shelves = dict.fromkeys((shelf, Shelf(shelf.owner)))
    found = [
        page
        for key, page in call.host.shared(_Memory).unstored.items()
        if key[0] in shelves and page.content_hash.startswith(hash_prefix.lower())
    ]
    for each in shelves:
        found += await call.host.store.snapshots(each, hash_prefix)
    if not found:
        hint = "It may have been cleared; read the page again by its address."
        raise OutriderError("cache_miss", "No stored snapshot has that hash.", hint, status=404)
    return next((page for page in found if page.url == ask.url), found[0])


async def read(call: Call, ask: Ask) -> Read:
    found = await _read_once(call, cleaned(ask))
    if ask.vet and found.reply is None:
        ask.vet(found.page)
    return found


async def _read_once(call: Call, ask: Ask) -> Read:
    """Callers who want the same page at the same time share one request."""
    shelf, view = shelf_for(call, ask), view_key(ask.view)
    takes_any = ask.cache in ("any", "only") or (ask.cache == "fresh" and not call.online)
    if takes_any and (page := await recall(call, ask)):
        expired = page.fresh_until <= time.time()
        return Read(page, cached=True, stale="It was not revalidated." if expired else None)
    if ask.cache == "only":
        hint = "Fetch it first, or call again in the default mode."
        raise OutriderError("cache_miss", "That page is not stored.", hint, status=404)
    require_network()
    flights = call.host.shared(_Memory).flights
    key = (
        shelf,
        ask.url,
        view,
        ask.cache,
        ask.render_js,
        ask.screenshot,
        ask.keep,
        ask.vet,
        ask.may_be_empty,
    )
    while (flight := flights.get(key)) and not ask.actions:
        await flight.done.wait()
        if isinstance(flight.outcome, OutriderError):
            raise flight.outcome
        if flight.outcome:
            return flight.outcome
    flight = flights[key] = _Flight()
    try:
        flight.outcome = await _read(call, ask, shelf, view)
        return flight.outcome
    except OutriderError as error:
        flight.outcome = error
        raise
    finally:
        flights.pop(key, None)
        flight.done.set()


def _suits(call: Call, ask: Ask, page: Page) -> bool:
    """Say whether a stored copy is the kind of answer that is asked for."""
    if ask.actions or ask.screenshot:
        return False
    login = login_path(call.host)
    if ask.use_auth and not (login.exists() and login.stat().st_mtime < page.fetched_at):
        return False
    return ask.render_js != "always" or page.details.get("method") == "browser"


async def _read(call: Call, ask: Ask, shelf: Shelf, view: str) -> Read:
    old = await call.host.store.page(shelf, ask.url, view)
    usable = old if old and ask.cache != "never" and _suits(call, ask, old) else None
    is_fresh = usable and usable.fresh_until > time.time()
    can_confirm = usable and usable.details.get("validators")
    if (
        usable
        and is_fresh
        and (ask.cache == "fresh" or (ask.cache == "confirmed" and not can_confirm))
    ):
        return Read(usable, cached=True)
    # Validators belong to one address, and a redirect may now end at another.
    known = usable.details.get("validators", {}) if usable and usable.url == ask.url else {}
    if ask.before_request:
        await ask.before_request()
    try:
        fetched = await tiers.fetch(call, ask, known)
        if fetched.document is None and fetched.reply.url != ask.url:
            fetched = await tiers.fetch(call, ask, {})
    except OutriderError as error:
        if usable and ask.cache == "fresh" and error.reason.startswith(_OUTAGES):
            return Read(usable, cached=True, stale=error.message)
        raise
    reply = fetched.reply
    page = _page_of(call.host, fetched, usable, view)
    if not (page.markdown.strip() or reply.extras):
        if ask.may_be_empty:
            return Read(page, stored=False, reply=reply)
        message = f"{host_of(reply.url)} served a page without any text."
        raise OutriderError("empty_page", message, "Check the address.", status=422)
    if ask.vet:
        ask.vet(page)
    stored = ask.keep or may_store(reply.headers)
    unstored = call.host.shared(_Memory).unstored
    old = unstored.pop((shelf, ask.url, view), old)
    if stored:
        await call.host.store.save(shelf, page, ask.url)
    else:
        unstored[shelf, ask.url, view] = unstored[shelf, page.url, view] = page
        while len(unstored) > _UNSTORED_PAGES:
            unstored.popitem(last=False)
    return Read(page, fetched.document is None, previous=old, stored=stored, reply=reply)


def _page_of(host: Host, fetched: tiers.Fetched, confirmed: Page | None, view: str) -> Page:
    reply, document, now = fetched.reply, fetched.document, time.time()
    if document is None and confirmed is not None:
        seconds = lifetime(reply.headers, confirmed.details["lifetime"])
        return replace(confirmed, fetched_at=now, fresh_until=now + seconds)
    document = document or Document("")
    seconds = lifetime(reply.headers, host.settings[CACHE_TTL])
    validators = {
        ask: reply.headers[told] for told, ask in _VALIDATORS.items() if told in reply.headers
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
