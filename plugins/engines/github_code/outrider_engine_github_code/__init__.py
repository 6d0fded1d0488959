"""Source files on GitHub."""

from outrider import Engine, Hit, Host, Query, Reply, Request, hookimpl
from outrider_engine_github import GitHubApi


class GitHubCode(GitHubApi):
    name = "github_code"
    priority = 40

    def lacks(self) -> str | None:
        return None if self.token else "a token: run `outrider config set github_token TOKEN`"

    def request(self, query: Query) -> Request:
        return self.ask("code", query)

    def parse(self, reply: Reply) -> list[Hit]:
        return [
            Hit(
                row["html_url"],
                f"{row['repository']['full_name']}: {row['path']}",
                " … ".join(match["fragment"] for match in row.get("text_matches", [])),
            )
            for row in reply.json()["items"]
        ]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [GitHubCode(host)]
