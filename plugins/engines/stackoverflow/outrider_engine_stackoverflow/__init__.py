"""Questions on Stack Overflow."""

import re
from contextlib import suppress
from html import unescape

from outrider import Engine, EngineError, Hit, Host, Query, Reply, Request, Setting, hookimpl
from outrider_lib_engines import day, epoch_seconds, keywords, strip_html

STACKEXCHANGE_API_KEY = Setting(
    "STACKEXCHANGE_API_KEY", "", "Raises Stack Overflow's limit of 300 searches a day.", True
)


class StackOverflow(Engine):
    name = "stackoverflow"
    categories = ("code",)
    priority = 20
    interval = 0.2

    def __init__(self, key: str) -> None:
        self._key = key

    def request(self, query: Query) -> Request:
        since, until = epoch_seconds(query) or (None, None)
        params: dict[str, str | int | None] = {
            "site": "stackoverflow",
            "q": keywords(query.text),
            "sort": "relevance",
            "order": "desc",
            "pagesize": query.limit,
            "filter": "withbody",
            "fromdate": since,
            "todate": until,
            "key": self._key or None,
        }
        return Request("https://api.stackexchange.com/2.3/search/advanced", params)

    def pause(self, reply: Reply) -> float:
        with suppress(ValueError, TypeError, AttributeError):
            return float(reply.json().get("backoff", 0))
        return 0.0

    def check(self, reply: Reply) -> None:
        if reply.status == 400:
            error = reply.json()
            message = error.get("error_message", "")
            if error["error_name"] != "throttle_violation":
                raise EngineError("rejected", f"{error['error_name']}: {message}")
            seconds = re.search(r"(\d{1,6}) seconds", message)
            raise EngineError(
                "rate_limited", message, retry_after=int(seconds[1]) if seconds else None
            )
        super().check(reply)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                r["link"],
                unescape(r["title"]),
                strip_html(r.get("body")),
                day(r.get("creation_date")),
            )
            for r in reply.json()["items"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [StackOverflow(host.settings[STACKEXCHANGE_API_KEY])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [STACKEXCHANGE_API_KEY]
