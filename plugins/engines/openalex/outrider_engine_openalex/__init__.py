"""Scholarly works in OpenAlex."""

import re

from outrider import Engine, Hit, Host, Json, Query, Reply, Request, Setting, hookimpl
from outrider_lib_engines import day, strip_html

OPENALEX_API_KEY = Setting(
    "OPENALEX_API_KEY", "", "Raises OpenAlex's limit of about 100 searches a day.", True
)

_FIELDS = "id,doi,title,publication_date,primary_location,abstract_inverted_index"


def _abstract(index: Json | None) -> str:
    placed = sorted((place, word) for word, places in (index or {}).items() for place in places)
    return " ".join(word for _, word in placed)


class OpenAlex(Engine):
    name = "openalex"
    categories = ("papers",)
    priority = 30
    interval = 0.2

    def __init__(self, key: str) -> None:
        self._key = key

    def request(self, query: Query) -> Request:
        dates = "from_publication_date:{},to_publication_date:{}"
        params: dict[str, str | int | None] = {
            # These would be read as wildcards and operators.
            "search": " ".join(re.sub(r"[?*|!~]", " ", query.text).split()),
            "per_page": query.limit,
            "select": _FIELDS,
            "filter": dates.format(*query.dates) if query.dates else None,
            "api_key": self._key or None,
        }
        return Request("https://api.openalex.org/works", params)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row.get("doi")
                or (row.get("primary_location") or {}).get("landing_page_url")
                or row["id"],
                strip_html(row.get("title")),
                _abstract(row.get("abstract_inverted_index")),
                day(row.get("publication_date")),
            )
            for row in reply.json()["results"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [OpenAlex(host.settings[OPENALEX_API_KEY])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [OPENALEX_API_KEY]
