"""The report, and the brief behind it."""

from collections.abc import Sequence

from outrider import Json, Page
from outrider_lib_answers import Cited, quote_text
from outrider_lib_answers.answer import NO_ANSWER
from outrider_lib_core.evidence import Ranked, names_in, terms

from .agreement import Agreement
from .findings import CONTRAST, Findings
from .plan import Plan

SOURCE_CHARS, ALL_SOURCES_CHARS = 30_000, 100_000
_KEY_FINDINGS = 4


def side_by_side(plan: Plan, findings: Findings) -> dict[str, list[Ranked]]:
    sides = {}
    for entity in plan.entities:
        about = findings.by_facet.get(plan.facet_of(entity), [])
        sides[entity] = [
            item for item in about if set(terms(entity)) <= set(terms(item.with_context))
        ][:2]
    return sides


def gaps(plan: Plan, findings: Findings, absent: Sequence[str]) -> list[str]:
    found = [f"No source answers: {facet}" for facet in findings.open_facets]
    return found + ([f"No source mentions: {', '.join(absent)}"] if absent else [])


def report(
    cited: Cited,
    prose: str | None,
    best: Sequence[Ranked],
    plan: Plan,
    findings: Findings,
    agreements: Sequence[Agreement],
    open_points: Sequence[str],
) -> str:
    unanswered = findings.open_facets == plan.facets
    sections = [prose] if prose else []
    if unanswered:
        sections.append(NO_ANSWER + " The closest they come:" * bool(best))
    sections.append("\n".join(["## Evidence\n"] * bool(prose) + cited.lines(best)))
    if any((sides := side_by_side(plan, findings)).values()):
        cells = [
            ["<br>".join(map(cited.quote, items)) or "Nothing found." for items in sides.values()]
        ]
        rows = [list(sides), ["---"] * len(sides), *cells]
        table = "\n".join(
            "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows
        )
        sections.append(f"## Side by side\n\n{table}")
    if disputed := [each for each in agreements if each.disputes]:
        lines = [
            " against ".join(map(cited.quote, [each.finding, *each.disputes[:2]]))
            for each in disputed
        ]
        sections.append("## Sources disagree\n\n" + "\n".join(f"- {line}" for line in lines))
    if open_points:
        sections.append("## Gaps\n\n" + "\n".join(f"- {point}" for point in open_points))
    return "\n\n".join(filter(None, sections))


def brief(
    pages: Sequence[Page],
    best: Sequence[Ranked],
    plan: Plan,
    findings: Findings,
    agreements: Sequence[Agreement],
    open_points: Sequence[str],
) -> Json:
    """`pages` are in the order of the reply's `sources`."""
    places = {page.url: index for index, page in enumerate(pages)}
    key = [] if findings.open_facets == plan.facets else best[:_KEY_FINDINGS]

    def support(each: Agreement) -> Json:
        confidence = "high" if len(each.echoes) > 1 else "medium" if each.echoes else "low"
        return {
            "source_indices": [places[i.page.url] for i in (each.finding, *each.echoes)],
            "confidence": confidence,
        }

    def claim(item: Ranked) -> Json:
        return {"text": quote_text(item), "source_index": places[item.page.url]}

    sections: Json = {
        "overview": {
            "key_findings": [quote_text(item) for item in key[:2]],
            "cross_references": [
                {"finding": quote_text(a.finding)} | support(a) for a in agreements if a.echoes
            ],
        },
        "disagreements": [
            {"claims": [claim(i) for i in (a.finding, *a.disputes)]}
            for a in agreements
            if a.disputes
        ],
        "gaps": list(open_points),
    }
    if plan.entities:
        sides = side_by_side(plan, findings)
        points = list(
            {quote_text(item): item for items in (*sides.values(), key) for item in items}.values()
        )
        sections["comparison"] = {
            "entities": plan.entities,
            "side_by_side": {entity: [*map(claim, items)] for entity, items in sides.items()},
            "comparison_points": [
                quote_text(item)
                for item in points
                if sum(e.lower() in quote_text(item).lower() for e in plan.entities) > 1
            ],
            "tradeoffs": [
                claim(i) | {"term": found[0].lower()}
                for i in points
                if (found := CONTRAST.search(quote_text(i)))
            ],
        }
    return {
        "query_type": plan.kind,
        "topics": list(
            dict.fromkeys(
                [
                    *plan.entities,
                    *names_in(plan.facets[0]),
                    *(i.passage.heading or i.page.title for i in key),
                ]
            )
        ),
        "key_findings": [quote_text(item) for item in key],
        "key_finding_sources": [places[item.page.url] for item in key],
        "highlights": [
            claim(i)
            | {
                "relevance_score": round(i.score, 3),
                "source_url": i.page.url,
                "source_title": i.page.title,
            }
            for i in key[:2]
        ],
        "citation_graph": [
            {"claim": quote_text(a.finding)[:120]} | support(a) for a in agreements[: len(key)]
        ],
        "per_source_char_cap": SOURCE_CHARS,
        "total_sources_char_cap": ALL_SOURCES_CHARS,
        "sections": sections,
    }
