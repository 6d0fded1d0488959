"""Bing News, through its RSS feed. Its notice allows personal, non-commercial use only."""

from xml.etree import ElementTree

from outrider import Engine, Hit, Query, Reply, Request, hookimpl
from outrider_lib_engines import day, language_header, market, parameter, strip_html

_INTERVALS = {"day": 7, "week": 8, "month": 9}


class BingNews(Engine):
    name = "bing_news"
    categories = ("news",)
    priority = 20
    scraped = True
    interval = 0.5
    domains = ("bing.com",)

    def request(self, query: Query) -> Request:
        interval = _INTERVALS.get(query.period or "")
        params = {
            "q": query.with_sites,
            "format": "rss",
            "setmkt": market(query),
            "qft": f'interval="{interval}"' if interval else None,
        }
        return Request("https://www.bing.com/news/search", params, language_header(query))

    def parse(self, reply: Reply) -> list[Hit]:
        [channel] = ElementTree.fromstring(reply.body).findall("channel")
        return [
            Hit(
                parameter(link, "url") or link,
                item.findtext("title", ""),
                strip_html(item.findtext("description")),
                day(item.findtext("pubDate")),
                # The namespace of this element is the address of the request.
                thumbnail_url=item.findtext("{*}Image"),
            )
            for item in channel.iter("item")
            if (link := item.findtext("link"))
        ]


@hookimpl
def engines() -> list[Engine]:
    return [BingNews()]
