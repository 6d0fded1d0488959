"""Bing's web search."""

import base64
import time
from dataclasses import replace
from datetime import date

import anyio

from outrider import Engine, EngineError, Hit, Json, Query, Reply, Request, Send, hookimpl
from outrider_lib_engines import day, no_rows, page_of, parameter, text_of

_ORIGIN = "https://www.bing.com"
_COOKIE_SECONDS = 25 * 60
_EPOCH = date(1970, 1, 1)


class Bing(Engine):
    name = "bing"
    categories = ("general", "docs")
    priority = 30
    scraped = True
    interval = 0.5

    def __init__(self) -> None:
        self._cookies: tuple[Json, ...] = ()
        self._cookies_until = 0.0

    def request(self, query: Query) -> Request:
        # `count`, and `cc` for some countries, make Bing serve decoys.
        params = {
            "q": query.with_sites,
            "form": "QBRE",
            "setlang": query.language,
            "mkt": query.country and f"{query.language or 'en'}-{query.country}",
        }
        if query.since or query.until:
            days = [(d - _EPOCH).days for d in (query.since or _EPOCH, query.until or date.today())]
            params["filters"] = f'ex1:"ez5_{days[0]}_{days[1]}"'
        return Request(f"{_ORIGIN}/search", params, {"Referer": f"{_ORIGIN}/"})

    async def search(self, query: Query, send: Send) -> list[Hit]:
        # Without the home page's cookies, the results are often for another query.
        if time.monotonic() > self._cookies_until:
            self._cookies = (await send(Request(f"{_ORIGIN}/"))).cookies
            self._cookies_until = time.monotonic() + _COOKIE_SECONDS
        reply = await send(replace(self.request(query), cookies=self._cookies))
        return await anyio.to_thread.run_sync(self.read, reply)

    def parse(self, reply: Reply) -> list[Hit]:
        page = page_of(reply)
        if not page.css_first("#b_results") and page.css_first(".captcha, #turnstile-widget"):
            raise EngineError("blocked", "a captcha")
        hits = []
        for row in page.css("#b_results > li.b_algo"):
            link = row.css_first("h2 a[href]")
            url = _unwrap(link.attrs.sget("href")) if link else ""
            if not url.startswith(("http://", "https://")) or "bing.com/aclick" in url:
                continue
            dated = text_of(row.css_first(".news_dt"))
            for extra in row.css(":is(.algoSlug_icon, .news_dt)"):
                extra.decompose()
            snippet = text_of(row.css_first('p[class*="b_lineclamp"]') or row.css_first("p"))
            hits.append(Hit(url, text_of(link), snippet.lstrip("· "), day(dated)))
        if not hits and not page.css_first("#b_results .b_no"):
            raise no_rows()
        return hits


def _unwrap(url: str) -> str:
    wrapped = parameter(url, "u") if "bing.com/ck/a" in url else None
    return base64.urlsafe_b64decode(f"{wrapped[2:]}==").decode(errors="replace") if wrapped else url


@hookimpl
def engines() -> list[Engine]:
    return [Bing()]
