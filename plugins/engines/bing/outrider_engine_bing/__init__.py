"""Bing's web search."""

import base64
import re
import time
from dataclasses import dataclass, replace
from datetime import date

import anyio

from outrider import Engine, EngineError, Hit, Json, Query, Reply, Request, Send, hookimpl
from outrider_lib_engines import day, language_header, market, no_rows, page_of, parameter, text_of

# The cookies and `form=QBRE` are known to keep decoys away on this host only.
_ORIGIN = "https://www4.bing.com"
_COOKIE_SECONDS = 25 * 60
_STEM = 4
_ON_TOPIC = 0.2
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class _Session:
    cookies: tuple[Json, ...]
    expires_at: float


class Bing(Engine):
    name = "bing"
    categories = ("general", "docs")
    priority = 30
    scraped = True
    interval = 0.5
    domains = ("bing.com",)

    def __init__(self) -> None:
        # By locale, since the cookies record the one that the home page was asked in.
        self._sessions: dict[str | None, _Session] = {}

    def request(self, query: Query) -> Request:
        # `count`, and `cc` for some countries, make Bing serve decoys.
        params = {
            "q": query.with_sites,
            "form": "QBRE",
            "setlang": query.language,
            "mkt": market(query),
        }
        if query.since or query.until:
            days = [(d - _EPOCH).days for d in (query.since or _EPOCH, query.until or date.today())]
            params["filters"] = f'ex1:"ez5_{days[0]}_{days[1]}"'
        headers = {"Referer": f"{_ORIGIN}/"} | language_header(query)
        return Request(f"{_ORIGIN}/search", params, headers)

    async def search(self, query: Query, send: Send) -> list[Hit]:
        # Without the home page's cookies, the results are often for another query.
        locale = market(query) or query.language
        session = self._sessions.get(locale)
        if session is None or time.monotonic() > session.expires_at:
            home = await send(Request(f"{_ORIGIN}/", headers=language_header(query)))
            session = _Session(home.cookies, time.monotonic() + _COOKIE_SECONDS)
            self._sessions[locale] = session
        reply = await send(replace(self.request(query), cookies=session.cookies))
        hits = await anyio.to_thread.run_sync(self.read, reply)
        if _are_decoys(query.text, hits):
            self._sessions.pop(locale, None)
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
    from outrider_lib_core.evidence import query_terms, terms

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
