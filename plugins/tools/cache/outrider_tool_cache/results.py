"""Matches as the rows of a reply, full or lean."""

from dataclasses import replace

from outrider import Json, count_tokens
from outrider_lib_core.evidence import (
    NOTHING_ANSWERS,
    Ranked,
    evidence_item,
    fitting,
    lean_evidence,
    passage_at,
)
from outrider_lib_core.index import Match, Matches
from outrider_lib_core.pages import timestamp

from .request import CacheRequest

# No row of a lean reply is much cheaper, so no more need be prepared than the budget could hold.
_TOKENS_A_ROW = 100
_SHARE_OF_BEST = 0.2


def _placed(match: Match) -> Match:
    """An index keeps only a passage's span."""
    passage = passage_at(match.page.markdown, match.passage.start, match.passage.end)
    return replace(match, passage=passage)


def _row(match: Match | Ranked, request: CacheRequest) -> Json:
    return evidence_item(match.page, match.passage, match.score) | {
        "score": float(f"{match.score:.3g}"),
        "fetched_at": timestamp(match.page.fetched_at),
        "markdown": match.page.markdown if request.include_full_markdown else "",
    }


def results(found: Matches, request: CacheRequest) -> Json:
    """A full reply has a row for each page. A lean one has the best passages that fit."""
    notes = [found.note]
    if found.items and not found.answers:
        notes.append(f"{NOTHING_ANSWERS} Try `search`.")
    reply: Json = {"results": []}
    if warning := " ".join(filter(None, notes)):
        reply["warning"] = warning
    if not (request.lean and request.query) or request.include_full_markdown:
        return reply | {"results": [_row(_placed(match), request) for match in found.items]}
    most = min(request.limit, request.budget // _TOKENS_A_ROW + 1) if found.answers else 1
    matches = [_placed(match) for match in found.passages[:most]]
    matches = [match for match in matches if match.score >= matches[0].score * _SHARE_OF_BEST]
    matches.sort(key=lambda match: match.passage.kind == "menu")
    quotes = [Ranked(match.page, match.passage, match.score) for match in matches]
    fitted = fitting(quotes, request.budget - count_tokens(reply))
    return reply | {"results": [_row(quote, request) for quote in fitted]}


def _lean_row(row: Json) -> Json:
    # With no list of pages beside it, a quote keeps its page's title, as a heading or by itself.
    title = {} if row["section_heading"] else {"title": row["title"]}
    markdown = {"markdown": row["markdown"]} if row["markdown"] else {}
    return title | lean_evidence(row | {"title": ""}) | markdown


def lean(reply: Json) -> Json:
    if "results" not in reply:
        return reply
    return reply | {"results": [_lean_row(row) for row in reply["results"]]}
