"""Brave's image search API."""

from outrider import Engine, Hit, Host, Query, Reply, Request, hookimpl
from outrider_engine_brave import BraveApi


class BraveImages(BraveApi):
    name = "brave_images"
    categories = ("images",)

    def request(self, query: Query) -> Request:
        return self.ask("images", query)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row["url"],
                row.get("title") or "",
                image_url=image["url"],
                thumbnail_url=(row.get("thumbnail") or {}).get("src"),
                width=image.get("width"),
                height=image.get("height"),
            )
            for row in reply.json()["results"]
            if row.get("url") and (image := row.get("properties") or {}).get("url")
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [BraveImages(host)]
