"""The report: which passages it quotes, under which titles, and what it says is missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider_lib_answers import NO_ANSWER, Cited, in_reading_order, is_repeat, select
from outrider_lib_answers.markdown import escaped
from outrider_lib_core.evidence import Ranked

from .agreement import Agreement, differing_figures
from .findings import Findings
from .plan import Plan

_CHARS_PER_PASSAGE = 500
# A report is worth more sources than a short answer is.
_SHARE_OF_BEST = 0.1
_CONTRASTS = _PER_SIDE = 2


@dataclass
class Outline:
    opening: list[Ranked] = field(default_factory=list)
    sides: dict[str, list[Ranked]] = field(default_factory=dict)

    @property
    def quotes(self) -> list[Ranked]:
        return [*self.opening, *(item for items in self.sides.values() for item in items)]

    def take(self, items: Sequence[Ranked], most: int) -> list[Ranked]:
        """Return the best of `items` that the outline does not quote yet."""
        return select(items, most, most * _CHARS_PER_PASSAGE, self.quotes, _SHARE_OF_BEST)


def outline(findings: Findings, most: int) -> Outline:
    """Choose about `most` passages. Each part and each side gets its share, however many they are."""
    chosen = Outline()
    whole = findings.ranking.items if findings.ranking.answers else []
    chosen.opening += chosen.take(findings.contrasts, _CONTRASTS)
    for items in findings.parts.values():
        if items and not is_repeat(items[0], chosen.quotes):
            chosen.opening += chosen.take(items, 1)
    # Half a comparison is no answer, so the best passages for the whole question come first then.
    if not findings.sides or not all(findings.sides.values()):
        room = _CONTRASTS if any(findings.sides.values()) else most
        chosen.opening += chosen.take(whole, room - len(chosen.opening))
    # One side must not crowd the next out of a reader's first screen.
    share = max(most // (2 * len(findings.sides) or 1), _PER_SIDE)
    for side, items in findings.sides.items():
        chosen.sides[side] = chosen.take(items, share)
    chosen.opening = in_reading_order(chosen.opening)
    chosen.sides = {side: in_reading_order(items) for side, items in chosen.sides.items()}
    return chosen


def gaps(plan: Plan, findings: Findings, absent: Sequence[str]) -> list[str]:
    """`absent` are the question's words that no source has."""
    found = [f"No source answers: {part}" for part in findings.open_parts]
    if plan.comparison:
        aspect = f" ({plan.comparison.aspect})" if plan.comparison.aspect else ""
        empty = [side for side, items in findings.sides.items() if not items]
        found += [f"No source describes: {side}{aspect}" for side in empty]
        if findings.answers and not findings.contrasts:
            found.append("No direct comparison was found.")
    if absent:
        found.append(f"No source mentions: {', '.join(absent)}")
    if not found and not findings.answers:
        found.append(f"No source answers: {plan.question}")
    return found


def _quote_holding(sentence: Ranked, cited: Cited) -> Ranked | None:
    for quote in cited.quotes:
        inside = quote.passage.start <= sentence.passage.start < quote.passage.end
        if inside and quote.page.url == sentence.page.url:
            return quote
    return None


def _disagreements(cited: Cited, agreements: Sequence[Agreement]) -> str:
    """Name the figures that differ, and quote the sentences that the report lacks."""
    lines, unquoted = [], []
    for each in agreements:
        for other in each.disputes[:2]:
            claims = []
            for one, against in ((each.finding, other), (other, each.finding)):
                quote = _quote_holding(one, cited)
                if quote is None:
                    unquoted.append(one)
                figures = ", ".join(differing_figures(one, against))
                claims.append(f"{figures} [{cited.number(quote or one)}]")
            lines.append(f"- {' against '.join(claims)}")
    return "\n\n".join(filter(None, ["\n".join(dict.fromkeys(lines)), cited.write(unquoted)]))


def write(
    cited: Cited,
    prose: str | None,
    chosen: Outline,
    agreements: Sequence[Agreement],
    open_points: Sequence[str],
) -> str:
    opening = cited.write(chosen.opening)
    sections = [("Evidence", opening)] if prose else []
    sections += [(side, cited.write(items)) for side, items in chosen.sides.items()]
    sections.append(("Sources disagree", _disagreements(cited, agreements)))
    sections.append(("Gaps", "\n".join(f"- {escaped(point)}" for point in open_points)))
    first = prose or (opening if chosen.quotes else NO_ANSWER)
    titled = [f"## {escaped(title)}\n\n{text}" for title, text in sections if text]
    return "\n\n".join(filter(None, [first, *titled]))
