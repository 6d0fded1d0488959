"""Openly licensed images in Openverse."""

from outrider import Engine, Hit, Query, Reply, Request, hookimpl

# Without a key, a larger page is refused.
_MAX_ROWS = 20
_MAX_CHARS = 200


class Openverse(Engine):
    name = "openverse"
    categories = ("images",)
    priority = 60
    interval = 3.0

    def request(self, query: Query) -> Request:
        size = min(query.limit, _MAX_ROWS)
        params: dict[str, str | int] = {
            "q": query.text[:_MAX_CHARS],
            "page_size": size,
            "format": "json",
        }
        return Request("https://api.openverse.org/v1/images/", params)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row.get("foreign_landing_url") or row["url"],
                row.get("title") or "",
                row.get("attribution") or "",
                image_url=row["url"],
                thumbnail_url=row.get("thumbnail"),
                width=row.get("width"),
                height=row.get("height"),
            )
            for row in reply.json()["results"]
        ]


@hookimpl
def engines() -> list[Engine]:
    return [Openverse()]
