"""Repositories on GitHub."""

import re
import time

from outrider import Engine, EngineError, Hit, Host, Query, Reply, Request, Setting, hookimpl
from outrider_lib_engines import day, keywords

GITHUB_TOKEN = Setting("GITHUB_TOKEN", "", "Raises GitHub's limits; code search needs it.", True)

_MAX_CHARS = 200


class GitHubApi(Engine):
    """What GitHub's searches share. They want every word to match, so they get the telling ones."""

    categories = ("code",)
    # GitHub counts by the minute, and says in each reply what is left.
    interval = 0.5

    def __init__(self, host: Host) -> None:
        self.token = host.settings[GITHUB_TOKEN]

    def ask(self, kind: str, query: Query, *qualifiers: str, dated: str = "") -> Request:
        text = re.sub(r"\b(?:AND|OR|NOT)\b", lambda word: word[0].lower(), query.text)
        words = [keywords(text)[:_MAX_CHARS], *qualifiers]
        if dated and query.dates:
            words.append("{}:{}..{}".format(dated, *query.dates))
        headers = {"Accept": "application/vnd.github.text-match+json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        params: dict[str, str | int] = {"q": " ".join(words), "per_page": query.limit}
        return Request(f"https://api.github.com/search/{kind}", params, headers)

    def pause(self, reply: Reply) -> float:
        reset = reply.headers.get("x-ratelimit-reset", "")
        spent = reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal()
        return max(int(reset[:12]) - time.time(), 1.0) if spent else 0.0

    def check(self, reply: Reply) -> None:
        if reply.status in (403, 429):
            hint = "Wait a minute; `outrider config set github_token TOKEN` raises the limit."
            wait = reply.retry_after or self.pause(reply) or None
            raise EngineError("rate_limited", f"HTTP {reply.status}", hint=hint, retry_after=wait)
        if reply.status == 401:
            raise EngineError(
                "rejected",
                "the token was refused",
                hint="Replace it with `outrider config set github_token TOKEN`.",
            )
        super().check(reply)


class GitHub(GitHubApi):
    name = "github"
    priority = 30

    def request(self, query: Query) -> Request:
        return self.ask("repositories", query, dated="pushed")

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row["html_url"],
                row["full_name"],
                row.get("description") or "",
                day(row.get("pushed_at")),
            )
            for row in reply.json()["items"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [GitHub(host)]


@hookimpl
def settings() -> list[Setting[str]]:
    return [GITHUB_TOKEN]
