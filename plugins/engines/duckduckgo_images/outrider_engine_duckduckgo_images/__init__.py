"""DuckDuckGo's image search."""

import re

import anyio

from outrider import Engine, EngineError, Hit, Query, Reply, Request, Send, hookimpl
from outrider_engine_duckduckgo import without_bangs
from outrider_lib_engines import language_header, region

_ORIGIN = "https://duckduckgo.com"
_TOKEN = re.compile(rb"""vqd=["']?([\w-]+)""")
_HEADERS = {
    "Referer": f"{_ORIGIN}/",
    "Accept": "*/*",
    "Sec-Fetch-Dest": "empty",
    "Sec-Fetch-Mode": "cors",
}


class DuckDuckGoImages(Engine):
    name = "duckduckgo_images"
    categories = ("images",)
    priority = 20
    scraped = True
    interval = 1.0
    domains = ("duckduckgo.com",)

    async def search(self, query: Query, send: Send) -> list[Hit]:
        text = without_bangs(query.with_sites)
        first = await send(Request(f"{_ORIGIN}/", {"q": text}, language_header(query)))
        self.check(first)
        if not (token := _TOKEN.search(first.body)):
            raise EngineError("blocked", "its page holds no token for the search")
        params = {
            "o": "json",
            "q": text,
            "vqd": token[1].decode(),
            "l": region(query),
            "p": "1",
            "ct": "AT",
            "f": query.period and f"time:{query.period.title()},,,,,",
        }
        reply = await send(Request(f"{_ORIGIN}/i.js", params, _HEADERS | language_header(query)))
        return await anyio.to_thread.run_sync(self.read, reply)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row["url"],
                row["title"],
                image_url=row["image"],
                thumbnail_url=row.get("thumbnail"),
                width=row.get("width"),
                height=row.get("height"),
            )
            for row in reply.json()["results"]
        ]


@hookimpl
def engines() -> list[Engine]:
    return [DuckDuckGoImages()]
