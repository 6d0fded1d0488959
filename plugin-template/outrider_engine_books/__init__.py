"""An example engine: books, from Open Library's search API."""

from outrider import Engine, Hit, Query, Reply, Request, hookimpl


class Books(Engine):
    name = "books"
    # Asked only when named, as in `--search-engines books`. Remove this to join every search.
    role = "on_request"
    interval = 1.0

    def request(self, query: Query) -> Request:
        params = {"q": query.text, "limit": str(query.limit), "fields": "key,title,author_name"}
        return Request("https://openlibrary.org/search.json", params)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                url=f"https://openlibrary.org{book['key']}",
                title=book["title"],
                snippet=", ".join(book.get("author_name", [])),
            )
            for book in reply.json()["docs"]
        ]


@hookimpl
def engines() -> list[Engine]:
    return [Books()]
