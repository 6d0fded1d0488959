"""The report as data."""

import re
from collections.abc import Sequence

from outrider import Json, Page
from outrider_lib_answers import quote_text
from outrider_lib_core.evidence import Ranked, names_in

from .agreement import Agreement
from .comparison import Comparison
from .findings import Findings
from .plan import Plan
from .report import Outline

SOURCE_CHARS, ALL_SOURCES_CHARS = 30_000, 100_000
_KEY_FINDINGS = 4
_TRADEOFF = re.compile(
    r"\b(?:however|but|whereas|unlike|instead|differ\w*|than|faster|slower|better|worse|cheaper|lacks?)\b",
    re.I,
)

Places = dict[str, int]
"""Each page's place in the reply's `sources`, by its address."""


def _claim(item: Ranked, places: Places) -> Json:
    return {"text": quote_text(item), "source_index": places[item.page.url]}


def _support(agreement: Agreement, places: Places) -> Json:
    return {
        "source_indices": [places[i.page.url] for i in (agreement.finding, *agreement.echoes)],
        "confidence": ("low", "medium", "high")[min(len(agreement.echoes), 2)],
    }


def _comparison(
    comparison: Comparison, findings: Findings, chosen: Outline, places: Places
) -> Json:
    # A side whose only passage opens the report has no section there.
    sides = {side: chosen.sides[side] or items[:1] for side, items in findings.sides.items()}
    texts = [quote_text(item) for item in chosen.quotes]
    return {
        "entities": comparison.sides,
        "side_by_side": {side: [_claim(i, places) for i in items] for side, items in sides.items()},
        "comparison_points": [text for text in texts if len(comparison.named_in(text)) > 1],
        "tradeoffs": [
            _claim(item, places) | {"term": found[0].lower()}
            for item in chosen.quotes
            if (found := _TRADEOFF.search(quote_text(item)))
        ],
    }


def brief(
    pages: Sequence[Page],
    plan: Plan,
    findings: Findings,
    chosen: Outline,
    agreements: Sequence[Agreement],
    open_points: Sequence[str],
) -> Json:
    """`pages` are in the order of the reply's `sources`."""
    places = {page.url: index for index, page in enumerate(pages)}
    key = chosen.quotes[:_KEY_FINDINGS]
    sections: Json = {
        "overview": {
            "key_findings": [quote_text(item) for item in key[:2]],
            "cross_references": [
                {"finding": quote_text(each.finding)} | _support(each, places)
                for each in agreements
                if each.echoes
            ],
        },
        "disagreements": [
            {"claims": [_claim(item, places) for item in (each.finding, *each.disputes)]}
            for each in agreements
            if each.disputes
        ],
        "gaps": list(open_points),
    }
    if plan.comparison:
        sections["comparison"] = _comparison(plan.comparison, findings, chosen, places)
    headings = [item.passage.heading or item.page.title for item in key]
    return {
        "query_type": plan.kind,
        "topics": list(dict.fromkeys([*findings.sides, *names_in(plan.question), *headings])),
        "key_findings": [quote_text(item) for item in key],
        "key_finding_sources": [places[item.page.url] for item in key],
        "highlights": [
            _claim(item, places)
            | {
                "relevance_score": round(item.score, 3),
                "source_url": item.page.url,
                "source_title": item.page.title,
            }
            for item in key[:2]
        ],
        "citation_graph": [
            {"claim": quote_text(each.finding)[:120]} | _support(each, places)
            for each in agreements[: len(key)]
        ],
        "per_source_char_cap": SOURCE_CHARS,
        "total_sources_char_cap": ALL_SOURCES_CHARS,
        "sections": sections,
    }
