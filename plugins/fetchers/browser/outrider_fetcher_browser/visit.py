"""One visit: a fresh context, the page left to settle, the actions, and what it then shows."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import anyio
from playwright.async_api import BrowserContext, Error, Page, Request, Response, Route

import outrider
from outrider import Host, Json, OutriderError, Reply, Visit, host_of, origin_of, without_anchor

from . import BrowserTier
from .actions import perform, screenshot
from .pool import Pool
from .proxy import Proxy

# Open shadow roots are written out, and what the style sheets hide is marked for the extractor.
_SERIALIZE = """limit => {
  const roots = [], unseen = [];
  const visit = root => {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) { roots.push(element.shadowRoot); visit(element.shadowRoot); }
      const style = getComputedStyle(element);
      const gone = style.display === 'none' || style.visibility === 'hidden';
      if (gone && !element.matches('script, style, template, link, meta')) unseen.push(element);
      else if (style.fontSize === '0px' && !element.children.length) unseen.push(element);
    }
  };
  if (document.body) visit(document.body);
  for (const element of unseen) if (!element.closest('details')) element.setAttribute('hidden', '');
  const top = document.documentElement;
  const inner = top.getHTML ? top.getHTML({shadowRoots: roots}) : top.innerHTML;
  return inner.length > limit ? null : top.cloneNode().outerHTML.replace('</html>', () => inner);
}"""
_TEXT_SIZE = "() => document.body ? document.body.innerText.length : 0"
_TICK = 0.1
_CALM, _PATIENT, _LONGEST = 0.4, 2.0, 8.0
_ENOUGH_TEXT = 200
_SECONDS_FOR_ACTIONS = 60
# How Chromium and Firefox report a connection that our proxy closed.
_CUT_OFF = (
    "SOCKS",
    "PROXY",
    "REFUSED",
    "RESET",
    "CLOSED",
    "INTERRUPT",
    "EMPTY_RESPONSE",
    "went on",
)


class _Traffic:
    def __init__(self, page: Page) -> None:
        self.document: Response | None = None
        self.redirects: list[Reply] = []
        self.pending: set[Request] = set()
        self._page = page
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("response", self._answered)

    def _started(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self.pending.add(request)

    def _ended(self, request: Request) -> None:
        self.pending.discard(request)

    def _answered(self, response: Response) -> None:
        if response.request.is_navigation_request() and response.frame == self._page.main_frame:
            if last := self.document:
                self.redirects.append(Reply(last.url, last.status, last.headers))
            self.document = response

    async def settle(self) -> None:
        """Wait until the text stops changing; longer for a near-empty page or a bot check."""
        started = changed = time.monotonic()
        seen: object = None
        while (now := time.monotonic()) - started < _LONGEST:
            size = -1
            with suppress(Error):  # A navigation destroys the script's context.
                size = await self._page.evaluate(_TEXT_SIZE)
            if (state := (self._page.url, size)) != seen:
                seen, changed = state, now
            walled = self.document is not None and self.document.status in (202, 403, 429, 503)
            thin = size < _ENOUGH_TEXT
            needed = _PATIENT if thin or self.pending else _CALM
            if now - changed >= needed and not (walled or (thin and self.pending)):
                return
            await anyio.sleep(_TICK)


async def _with_headers(host: Host, visit: Visit, context: BrowserContext, route: Route) -> None:
    """Send the request ourselves: a browser would carry added headers across a redirect."""
    asked = route.request
    sent = await asked.all_headers()
    headers = {
        k: v for k, v in sent.items() if k[0] != ":" and k not in ("accept-encoding", "host")
    }
    request = outrider.Request(
        asked.url, {}, headers | dict(visit.request.headers), asked.method, asked.post_data_buffer
    )
    with suppress(Error):
        try:
            reply = await host.http.send(request)
        except OutriderError:
            await route.abort()
            return
        cookies: list[Any] = [
            {"name": c["name"], "value": c["value"] or "", "url": origin_of(asked.url)}
            for c in reply.cookies
            if host_of(asked.url).endswith(c["domain"].removesuffix(".local").lstrip("."))
        ]
        await context.add_cookies(cookies)
        if reply.url != asked.url and asked.is_navigation_request():
            body = f'<meta http-equiv="refresh" content="0;url={escape(reply.url)}">'
            await route.fulfill(body=body, content_type="text/html")
            return
        unsafe = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
        kept = {name: value for name, value in reply.headers.items() if name not in unsafe}
        await route.fulfill(status=reply.status, headers=kept, body=reply.body)


async def render(tier: BrowserTier, visit: Visit) -> Reply:
    host, request = tier.host, visit.request
    proxy = Proxy(host.guard)
    seconds = request.timeout + visit.wait + _SECONDS_FOR_ACTIONS * bool(visit.actions)
    with anyio.move_on_after(seconds):
        async with host.shared(Pool).browser(tier) as browser, proxy.listening():
            context = None
            try:
                options: Json = await tier.context_options(browser) | {
                    "proxy": {"server": proxy.url, "bypass": "<-loopback>"},
                    "storage_state": visit.login,
                    "service_workers": "block",
                    "accept_downloads": False,
                }
                with anyio.CancelScope(shield=True):
                    context = await browser.new_context(**options)
                assert context
                reply = await _browse(host, context, visit)
            except Error as error:
                raise _explain(error, request.url, proxy) from None
            finally:
                with anyio.move_on_after(5, shield=True), suppress(Error):
                    await context.close() if context else None
        # JSON, a PDF or a download needs no browser, which would only wrap it in a viewer.
        return reply or await host.http.send(request)
    message = f"{host_of(request.url)} did not finish loading in {seconds:g} s."
    raise OutriderError("timeout", message, "Try again later.", status=504)


async def _browse(host: Host, context: BrowserContext, visit: Visit) -> Reply | None:
    request, origin = visit.request, origin_of(visit.request.url)
    if request.headers:
        handler = partial(_with_headers, host, visit, context)
        await context.route(lambda url: origin_of(url) == origin, handler)
    page = await context.new_page()
    traffic = _Traffic(page)
    try:
        first = await page.goto(request.url, wait_until="domcontentloaded", timeout=0)
    except Error as error:
        if "Download is starting" in str(error) or "ERR_HTTP_RESPONSE_CODE" in str(error):
            return None
        raise
    if first and not _is_html(first):
        return await _as_served(first, request.max_bytes)
    await traffic.settle()
    if traffic.document and not _is_html(traffic.document):  # A bot check led on to it.
        return await _as_served(traffic.document, request.max_bytes)
    await anyio.sleep(visit.wait)
    extras: Json = {}
    if visit.actions:
        extras["action_results"] = await perform(page, visit.actions)
        await traffic.settle()
    if visit.screenshot:
        extras["screenshot"] = await screenshot(page, full_page=visit.full_page)
    if not page.url.startswith("http") or traffic.document is None:
        raise Error("it went on to a page that could not be loaded")
    html = await page.evaluate(_SERIALIZE, request.max_bytes)
    if not isinstance(html, str) or len(html) > 2 * request.max_bytes:
        raise _too_large()
    reply = Reply(without_anchor(page.url), traffic.document.status, traffic.document.headers)
    headers = {**reply.headers, "content-type": "text/html; charset=utf-8"}
    body, redirects = html.encode(errors="replace"), tuple(traffic.redirects)
    return replace(reply, headers=headers, body=body, extras=extras, redirects=redirects)


def _is_html(response: Response) -> bool:
    return "html" in response.headers.get("content-type", "html")


async def _as_served(response: Response, max_bytes: int) -> Reply | None:
    """Return plain text as the site gave it to the browser; None for anything else."""
    if not response.headers["content-type"].startswith("text/plain"):
        return None
    text = await response.frame.evaluate("() => document.body.textContent")
    if len(text) > max_bytes:
        raise _too_large()
    headers = {**response.headers, "content-type": "text/plain; charset=utf-8"}
    return Reply(response.url, response.status, headers, text.encode(errors="replace"))


def _too_large() -> OutriderError:
    message = "The page is over the size limit."
    return OutriderError("too_large", message, "Ask for a smaller page.", status=422)


def _explain(error: Error, url: str, proxy: Proxy) -> OutriderError:
    if proxy.exhausted:
        return _too_large()
    cause = error.message.partition("\n")[0].removeprefix("Page.goto: ").partition(" at http")[0]
    if proxy.failures and any(word in cause for word in _CUT_OFF):
        return list(proxy.failures.values())[-1]
    reason = "redirect_loop" if "REDIRECT" in cause else "fetch_failed"
    hint = "Check the address."
    if "CERT_AUTHORITY" in cause or "UNKNOWN_ISSUER" in cause:
        hint = "A browser keeps its own list of authorities: add yours in the browser's settings."
    return OutriderError(reason, f"{host_of(url)} could not be read: {cause}.", hint)
