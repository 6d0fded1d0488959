"""Which of the ranked passages a reply quotes."""

from outrider import Call, Json, Page, count_tokens
from outrider_lib_core.evidence import UNRELATED, Ranked, Ranking, evidence_item, fitting, rank

from .definition import SEARCH
from .lean import lean, lean_results
from .request import SearchRequest

_QUOTES, _DEEP_QUOTES, _NEAREST_QUOTES = 4, 8, 2
# Just short of an answer, the pages may well hold one.
_DOUBTFUL, _DOUBTFUL_QUOTES = 0.35, 6
# What a quote costs in a full reply, with its citation.
_TOKENS_A_QUOTE = 300
# Passages that score far below the best one only cost tokens.
_SHARE_OF_BEST = 0.1
_PAGE_SHORTLIST = 8


def choose(ranking: Ranking, request: SearchRequest, reply: Json) -> list[Json]:
    """Fill the budget that `reply` leaves. If nothing answers, give only the nearest passages."""
    chosen = _chosen(ranking, request, reply)
    return [evidence_item(item.page, item.passage, item.score) for item in chosen]


async def of_page(call: Call, page: Page, ranking: Ranking, request: SearchRequest) -> list[Json]:
    """Return one page's best quotes, however well the other pages answer."""
    count = request.output.quotes_per_result or 0
    items = [item for item in ranking.items if item.page.url == page.url]
    if len(items) < count:
        # Better pages took the places on the common shortlist.
        question, by_model = request.questions[0], ranking.by_model
        alone = await rank(call.host, question, [page], _PAGE_SHORTLIST, by_model=by_model)
        known = {item.passage for item in items}
        items += [item for item in alone.items if item.passage not in known]
    best = [item for item in items if item.score >= items[0].score * _SHARE_OF_BEST]
    return [evidence_item(page, item.passage, item.score) for item in best[:count]]


def _chosen(ranking: Ranking, request: SearchRequest, reply: Json) -> list[Ranked]:
    output, budget = request.output, request.output.budget
    items = [i for i in ranking.items if i.score >= ranking.items[0].score * _SHARE_OF_BEST]
    if output.max_highlights:
        return items[: output.max_highlights]
    if output.lean and reply.get("synthesis_status") in ("quotes", "no_answer"):
        # The answer is made of the best quotes already.
        return []
    if not ranking.answers:
        items = items[:_DOUBTFUL_QUOTES]
        if not items or items[0].score < _DOUBTFUL:
            return [item for item in items[:_NEAREST_QUOTES] if item.score >= UNRELATED]
    count = _DEEP_QUOTES if request.depth == "deep" else _QUOTES
    if budget is None or output.include_full_markdown:
        return items[:count]
    if not output.lean:
        return items[: count + max(budget - SEARCH.budget, 0) // _TOKENS_A_QUOTE]
    # A quoted page needs no snippet, so what is left depends on which are quoted.
    chosen, short = items, lean(reply)
    for _ in range(2):
        quoted = {item.page.url for item in chosen}
        rest = short | {"results": lean_results(reply["results"], quoted)}
        chosen = fitting(chosen, budget - count_tokens(rest))
    return chosen
