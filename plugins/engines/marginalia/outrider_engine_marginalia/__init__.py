"""Marginalia, an index of the small and non-commercial web."""

from outrider import Engine, EngineError, Hit, Host, Query, Reply, Request, Setting, hookimpl

MARGINALIA_API_KEY = Setting(
    "MARGINALIA_API_KEY",
    "public",
    "The default key is shared by everyone, and often used up.",
    True,
)


class Marginalia(Engine):
    name = "marginalia"
    priority = 70
    interval = 1.0

    def __init__(self, key: str) -> None:
        self._key = key

    def request(self, query: Query) -> Request:
        text = query.with_sites if len(query.sites) == 1 else query.text
        params: dict[str, str | int] = {"query": text, "count": query.limit, "nsfw": 1}
        return Request("https://api2.marginalia-search.com/search", params, {"API-Key": self._key})

    def check(self, reply: Reply) -> None:
        daily = reply.body.startswith(b"Daily Limit")
        if reply.status == 503 or daily:
            hint = "The public key is shared; run `outrider config set marginalia_api_key KEY`."
            wait = reply.retry_after or (3600 if daily else None)
            raise EngineError("rate_limited", "the key is used up", hint=hint, retry_after=wait)
        super().check(reply)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(r["url"], r["title"], r.get("description") or "") for r in reply.json()["results"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [Marginalia(host.settings[MARGINALIA_API_KEY])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [MARGINALIA_API_KEY]
