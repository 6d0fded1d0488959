"""DuckDuckGo, through its pages for browsers without scripts."""

import re
from typing import TYPE_CHECKING

from outrider import Engine, EngineError, Hit, Query, Reply, Request, hookimpl, host_of, join_url
from outrider_lib_engines import day, language_header, no_rows, page_of, parameter, region, text_of

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_ORIGIN = "https://html.duckduckgo.com"
_MAX_QUERY = 499


def without_bangs(text: str) -> str:
    """A word such as `!w` would redirect to another site, unless it is quoted."""
    return re.sub(r"(?<!\S)(!\S+|\S+!)(?!\S)", r'"\1"', text)[:_MAX_QUERY]


class DuckDuckGo(Engine):
    name = "duckduckgo"
    categories = ("general", "docs")
    priority = 20
    scraped = True
    interval = 1.0
    domains = ("duckduckgo.com",)

    def request(self, query: Query) -> Request:
        params = {
            "q": without_bangs(query.with_sites),
            "kl": region(query),
            "df": query.period and query.period[0],
        }
        headers = {"Referer": f"{_ORIGIN}/"} | language_header(query)
        return Request(f"{_ORIGIN}/html/", params, headers)

    def parse(self, reply: Reply) -> list[Hit]:
        page = page_of(reply)
        if reply.status == 202 or page.css_first('#challenge-form, [class*="anomaly-modal"]'):
            raise EngineError("blocked", "a captcha")
        hits = _html_rows(page) or _lite_rows(page)
        if not hits and not page.css_first(".result--no-result, .no-results"):
            raise no_rows()
        return hits


def _hit(link: "LexborNode | None", snippet: str, dated: str) -> list[Hit]:
    if link is None:
        return []
    url = join_url(_ORIGIN, link.attrs.sget("href")) or ""
    if host_of(url).endswith("duckduckgo.com"):
        url = parameter(url, "uddg") or url
    if not url or "duckduckgo.com/y.js" in url:
        return []
    for badge in link.css(".result__type"):
        badge.decompose()
    return [Hit(url, text_of(link), snippet, day(dated))]


def _html_rows(page: "LexborHTMLParser") -> list[Hit]:
    return [
        hit
        for row in page.css("#links .web-result:not(.result--ad, .result--no-result)")
        for hit in _hit(
            row.css_first("a.result__a"),
            text_of(row.css_first(".result__snippet")),
            text_of(row.css_first(".result__extras__url > span:not([class])")),
        )
    ]


def _lite_rows(page: "LexborHTMLParser") -> list[Hit]:
    """A result spreads over several table rows, any of which may be missing."""
    rows: list[tuple[LexborNode, dict[str, str]]] = []
    for node in page.css(":is(a.result-link, td.result-snippet, span.timestamp)"):
        if node.tag == "a":
            rows.append((node, {}))
        elif rows:
            rows[-1][1][node.tag or ""] = text_of(node)
    return [hit for a, rest in rows for hit in _hit(a, rest.get("td", ""), rest.get("span", ""))]


@hookimpl
def engines() -> list[Engine]:
    return [DuckDuckGo()]
