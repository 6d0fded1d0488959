"""MDN Web Docs."""

from outrider import Engine, Hit, Query, Reply, Request, hookimpl

_ORIGIN = "https://developer.mozilla.org"
_MAX_CHARS = 200
# MDN rejects any other locale.
_LOCALES = {
    "es": "es",
    "fr": "fr",
    "ja": "ja",
    "ko": "ko",
    "pt": "pt-BR",
    "ru": "ru",
    "zh": "zh-CN",
}


class Mdn(Engine):
    name = "mdn"
    categories = ("docs",)
    priority = 55
    probe = "clipboard"

    def request(self, query: Query) -> Request:
        locale = _LOCALES.get(query.language or "", "en-US")
        return Request(f"{_ORIGIN}/api/v1/search", {"q": query.text[:_MAX_CHARS], "locale": locale})

    def parse(self, reply: Reply) -> list[Hit]:
        rows = reply.json()["documents"]
        return [
            Hit(_ORIGIN + row["mdn_url"], row["title"], row.get("summary") or "") for row in rows
        ]


@hookimpl
def engines() -> list[Engine]:
    return [Mdn()]
