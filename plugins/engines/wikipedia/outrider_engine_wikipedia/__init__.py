"""Wikipedia's search API."""

from urllib.parse import quote

import anyio

from outrider import Engine, EngineError, Hit, Json, Query, Reply, Request, Send, hookimpl
from outrider_lib_engines import strip_html

_MAX_QUERY = 300


def mediawiki_result(reply: Reply) -> Json:
    """MediaWiki reports its errors with status 200."""
    data = reply.json()
    if error := data.get("error"):
        if error["code"] == "ratelimited":
            raise EngineError("rate_limited", "too many requests", retry_after=reply.retry_after)
        raise EngineError("rejected", f"{error['code']}: {error.get('info', '')}")
    if "batchcomplete" not in data and "query" not in data:
        raise KeyError("query")
    return dict(data.get("query", {}))


class Wikipedia(Engine):
    name = "wikipedia"
    priority = 60
    interval = 0.3

    def request(self, query: Query) -> Request:
        params: dict[str, str | int] = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srsearch": query.text[:_MAX_QUERY],
            "srlimit": min(query.limit, 5),
        }
        return Request(f"https://{query.language or 'en'}.wikipedia.org/w/api.php", params)

    def parse(self, reply: Reply) -> list[Hit]:
        """The reply has no addresses, so these are paths until `search` adds the edition."""
        return [
            Hit(
                f"/wiki/{quote(row['title'].replace(' ', '_'), safe='/:(),!*;@$')}",
                row["title"],
                strip_html(row.get("snippet")),
            )
            for row in mediawiki_result(reply)["search"]
        ]

    async def search(self, query: Query, send: Send) -> list[Hit]:
        hits = await anyio.to_thread.run_sync(self.read, await send(self.request(query)))
        edition = f"https://{query.language or 'en'}.wikipedia.org"
        return [Hit(edition + hit.url, hit.title, hit.snippet) for hit in hits]


@hookimpl
def engines() -> list[Engine]:
    return [Wikipedia()]
