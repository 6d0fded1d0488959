"""Semantic Scholar's paper search."""

from outrider import Engine, EngineError, Hit, Host, Query, Reply, Request, Setting, hookimpl
from outrider_lib_engines import day

SEMANTIC_SCHOLAR_API_KEY = Setting(
    "SEMANTIC_SCHOLAR_API_KEY", "", "Without it, Semantic Scholar mostly answers 429.", True
)


class SemanticScholar(Engine):
    name = "semantic_scholar"
    categories = ("papers",)
    priority = 55
    interval = 1.0

    def __init__(self, key: str) -> None:
        self._key = key

    def request(self, query: Query) -> Request:
        params: dict[str, str | int | None] = {
            # The service finds nothing for a word with a hyphen.
            "query": query.text.replace("-", " "),
            "limit": query.limit,
            "fields": "title,abstract,publicationDate",
            "publicationDateOrYear": "{}:{}".format(*query.dates) if query.dates else None,
        }
        headers = {"x-api-key": self._key} if self._key else {}
        return Request("https://api.semanticscholar.org/graph/v1/paper/search", params, headers)

    def check(self, reply: Reply) -> None:
        if reply.status == 429 and not self._key:
            hint = "Keyless callers share one limit: `outrider config set semantic_scholar_api_key KEY`."
            raise EngineError("rate_limited", "HTTP 429", hint=hint, retry_after=reply.retry_after)
        super().check(reply)

    def parse(self, reply: Reply) -> list[Hit]:
        data = reply.json()
        return [
            Hit(
                f"https://www.semanticscholar.org/paper/{row['paperId']}",
                row.get("title") or "",
                row.get("abstract") or "",
                day(row.get("publicationDate")),
            )
            for row in (data["data"] if data["total"] else [])
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [SemanticScholar(host.settings[SEMANTIC_SCHOLAR_API_KEY])]


@hookimpl
def settings() -> list[Setting[str]]:
    return [SEMANTIC_SCHOLAR_API_KEY]
