"""Stories on Hacker News, through Algolia's API."""

from outrider import Engine, Hit, Query, Reply, Request, hookimpl
from outrider_lib_engines import day, epoch_seconds, keywords, strip_html


class HackerNews(Engine):
    name = "hackernews"
    categories = ("news",)
    priority = 55
    interval = 0.4

    def request(self, query: Query) -> Request:
        bounds = epoch_seconds(query)
        params: dict[str, str | int | None] = {
            "query": keywords(query.text),
            "tags": "story",
            "hitsPerPage": query.limit,
            "numericFilters": "created_at_i>={},created_at_i<={}".format(*bounds)
            if bounds
            else None,
        }
        return Request("https://hn.algolia.com/api/v1/search", params)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row.get("url") or f"https://news.ycombinator.com/item?id={row['objectID']}",
                row.get("title") or "",
                strip_html(row.get("story_text"))
                or f"{row.get('points') or 0} points and {row.get('num_comments') or 0} comments",
                day(row.get("created_at")),
            )
            for row in reply.json()["hits"]
        ]


@hookimpl
def engines() -> list[Engine]:
    return [HackerNews()]
