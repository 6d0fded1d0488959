"""Choose the crawled pages that `instructions` ask for."""

import re

from outrider import Host, Json
from outrider_lib_core.evidence import UNRELATED, Ranked, rank

from .content import page_of

# "Find all pages about backups" is about backups, not about finding or pages.
_COMMAND = re.compile(
    r"^(?:please |only )*(?:find|get|crawl|list|collect|extract|return|show)\b.{0,60}?"
    r"\b(?:about|on|regarding|concerning|related to|that (?:mention|cover|describe)s?) (?=\S)",
    re.I,
)
_SHORTLIST = 96
_SHARE_OF_BEST = 0.25


async def relevant_pages(
    host: Host, instructions: str, rows: list[Json]
) -> list[tuple[Json, list[Ranked]]]:
    """Return the best page first, each with its best passages."""
    subject = _COMMAND.sub("", instructions)
    items = (await rank(host, subject, list(map(page_of, rows)), _SHORTLIST)).items
    if not items or items[0].score < UNRELATED:
        return []
    passages: dict[str, list[Ranked]] = {}
    for item in items:
        if item.page.url in passages or item.score >= items[0].score * _SHARE_OF_BEST:
            passages.setdefault(item.page.url, []).append(item)
    by_url = {row["url"]: row for row in rows}
    return [(by_url[url], best) for url, best in passages.items()]
