"""Issues on GitHub."""

import re

from outrider import Engine, Hit, Host, Query, Reply, Request, hookimpl
from outrider_engine_github import GitHubApi
from outrider_lib_engines import day


class GitHubIssues(GitHubApi):
    name = "github_issues"
    priority = 35

    def request(self, query: Query) -> Request:
        # GitHub refuses a search that names neither kind.
        kind = re.search(r"\bis:(?:issue|pr|pull-request)\b", query.text)
        return self.ask("issues", query, kind[0] if kind else "is:issue", dated="created")

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(row["html_url"], row["title"], row.get("body") or "", day(row.get("created_at")))
            for row in reply.json()["items"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [GitHubIssues(host)]
