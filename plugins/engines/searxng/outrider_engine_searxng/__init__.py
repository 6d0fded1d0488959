"""A SearXNG instance that the user runs or trusts."""

from http import HTTPStatus

from outrider import (
    Engine,
    EngineError,
    Hit,
    Host,
    Query,
    Reply,
    Request,
    Setting,
    clean_url,
    hookimpl,
)
from outrider_lib_engines import day

SEARXNG_URL = Setting("SEARXNG_URL", "", "The address of your SearXNG instance.")
_CATEGORIES = {"news": "news", "images": "images", "code": "it", "papers": "science"}
# The instance may be an Outrider, even this one, which must then not pass the search on.
_RELAYED = {"x-outrider-relay": "1"}


class Searxng(Engine):
    name = "searxng"
    categories = ("general", "docs", *_CATEGORIES)
    priority = 15
    role = "fallback"

    def __init__(self, url: str) -> None:
        self._url = url

    def lacks(self) -> str | None:
        return None if self._url else "an instance: run `outrider config set searxng_url URL`"

    def instance(self, name: str, url: str) -> Engine:
        other = Searxng(url)
        other.name = name
        return other

    def request(self, query: Query) -> Request:
        # People paste the address of a results page as often as that of the instance.
        instance = clean_url(self._url).partition("?")[0].rstrip("/").removesuffix("/search")
        language = "-".join(filter(None, (query.language, query.language and query.country)))
        params = {
            "q": query.with_sites,
            "format": "json",
            "categories": _CATEGORIES.get(query.category, "general"),
            "language": language or None,
            "time_range": query.period,
        }
        return Request(f"{instance}/search", params, _RELAYED, trusted=True)

    def check(self, reply: Reply) -> None:
        if reply.status == HTTPStatus.FORBIDDEN:
            hint = "Add `json` to search.formats in the instance's settings.yml."
            raise EngineError("rejected", "the instance does not serve JSON", hint=hint)
        if reply.status == HTTPStatus.LOOP_DETECTED:
            hint = "Point searxng_url at a real SearXNG, or give that Outrider other engines."
            raise EngineError("rejected", "the instance is an Outrider that would loop", hint=hint)
        super().check(reply)
        if reply.body.lstrip().startswith(b"<"):
            hint = "Public instances keep programs out; run your own."
            raise EngineError(
                "blocked", "a web page, likely a bot check, in place of JSON", hint=hint
            )

    def parse(self, reply: Reply) -> list[Hit]:
        data = reply.json()
        if not data["results"] and (down := data.get("unresponsive_engines")):
            causes = ", ".join(f"{name} ({cause})" for name, cause, *_ in down)
            raise EngineError("unavailable", f"its own engines failed: {causes}")
        return [
            Hit(
                row["url"],
                row.get("title") or "",
                row.get("content") or "",
                day(row.get("publishedDate")),
                image_url=row.get("img_src") or None,
                thumbnail_url=row.get("thumbnail_src") or None,
            )
            for row in data["results"]
            if row.get("url")
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [Searxng(host.settings[SEARXNG_URL])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [SEARXNG_URL]
