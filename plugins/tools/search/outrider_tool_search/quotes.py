"""Which of the ranked passages a reply quotes."""

from outrider import Json, count_tokens
from outrider_lib_core.evidence import Ranking, evidence_item, fitting

from .definition import SEARCH
from .lean import lean
from .request import SearchRequest

_QUOTES, _DEEP_QUOTES = 4, 8
# What a quote costs in a full reply, with its citation.
_TOKENS_A_QUOTE = 300
# Passages that score far below the best one only cost tokens.
_SHARE_OF_BEST = 0.2


def choose(ranking: Ranking, request: SearchRequest, reply: Json) -> list[Json]:
    """Fill the budget that `reply` leaves. If nothing answers, give only the nearest passage."""
    output = request.output
    items = [
        evidence_item(item.page, item.passage, item.score)
        for item in ranking.items
        if item.score >= ranking.items[0].score * _SHARE_OF_BEST
    ]
    if output.max_highlights:
        return items[: output.max_highlights]
    if output.lean and reply.get("synthesis_status") in ("quotes", "no_answer"):
        # The answer is made of the best quotes already.
        return []
    if not ranking.answers:
        return items[:1]
    if output.lean and output.budget and not output.include_full_markdown:
        unquoted = lean(reply | {"evidence": items})
        return fitting(items, output.budget - count_tokens(unquoted | {"evidence": []}))
    count = _DEEP_QUOTES if request.depth == "deep" else _QUOTES
    if output.budget and not output.include_full_markdown:
        count += max(output.budget - SEARCH.budget, 0) // _TOKENS_A_QUOTE
    return items[:count]
