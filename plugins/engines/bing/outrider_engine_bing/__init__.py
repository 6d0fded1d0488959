"""Bing's web search."""

import base64
import re
import time
from dataclasses import replace
from datetime import date

import anyio

from outrider import Engine, EngineError, Hit, Json, Query, Reply, Request, Send, hookimpl
from outrider_lib_engines import day, no_rows, page_of, parameter, text_of

_ORIGIN = "https://www.bing.com"
_COOKIE_SECONDS = 25 * 60
_STEM = 4
_ON_TOPIC = 0.2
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
        hits = await anyio.to_thread.run_sync(self.read, reply)
        if _are_decoys(query.text, hits):
            self._cookies_until = 0.0
            raise EngineError("decoy", "its results are for another query")
        return hits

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


def _are_decoys(text: str, hits: list[Hit]) -> bool:
    """Decoys match the query's first word, or none. Words count by their start, to forgive typos."""
    from outrider_lib_evidence import query_terms, terms

    wanted = [term[:_STEM] for term in query_terms(re.sub(r"(?<!\S)(?:-|\w+:)\S+", "", text))]
    telling = set(wanted[1:] or wanted)
    on_topic = sum(
        not telling.isdisjoint(
            term[:_STEM] for term in terms(f"{hit.title} {hit.snippet} {hit.url}")
        )
        for hit in hits
    )
    return bool(telling) and len(hits) >= 3 and on_topic < len(hits) * _ON_TOPIC


def _unwrap(url: str) -> str:
    wrapped = parameter(url, "u") if "bing.com/ck/a" in url else None
    return base64.urlsafe_b64decode(f"{wrapped[2:]}==").decode(errors="replace") if wrapped else url


@hookimpl
def engines() -> list[Engine]:
    return [Bing()]
