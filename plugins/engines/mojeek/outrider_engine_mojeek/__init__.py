"""Mojeek. It shows nearly everyone a captcha, so it is asked only by name."""

from outrider import Engine, EngineError, Hit, Query, Reply, Request, hookimpl
from outrider_lib_engines import no_rows, page_of, text_of


class Mojeek(Engine):
    name = "mojeek"
    categories = ("general", "docs")
    priority = 45
    role = "on_request"
    scraped = True
    interval = 3.0
    domains = ("mojeek.com",)

    def request(self, query: Query) -> Request:
        params = {
            "q": query.with_sites if len(query.sites) == 1 else query.text,
            "since": query.since.strftime("%Y%m%d") if query.since else None,
        }
        return Request("https://www.mojeek.com/search", params)

    def parse(self, reply: Reply) -> list[Hit]:
        page = page_of(reply)
        hits = [
            Hit(link.attrs.sget("href"), text_of(link), text_of(row.css_first("p.s")))
            for row in page.css("ul.results-standard > li")
            if (link := row.css_first("h2 a.title[href]"))
        ]
        if hits:
            return hits
        if page.css_first('script[src*="altcha"]') or text_of(page.css_first("title")) == "Captcha":
            raise EngineError("blocked", "a captcha")
        if text_of(page.css_first("title")).startswith("403"):
            raise EngineError("blocked", "it refuses automated queries")
        if "No pages found" not in text_of(page.body):
            raise no_rows()
        return []


@hookimpl
def engines() -> list[Engine]:
    return [Mojeek()]
