"""What the sources say on the question and each part of it, and what they leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider import Host, Page
from outrider_lib_core.evidence import Ranked, Ranking, rank, telling_words, terms

from .leads import with_second_step
from .plan import Plan
from .sides import contrasts, rank_sides


@dataclass
class Findings:
    ranking: Ranking
    """For the whole question."""

    parts: dict[str, list[Ranked]] = field(default_factory=dict)
    """The passages for each part of the question; none if nothing answers it."""

    sides: dict[str, list[Ranked]] = field(default_factory=dict)
    contrasts: list[Ranked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def answers(self) -> bool:
        """Whether anything that was asked is answered."""
        return self.ranking.answers or any(self.parts.values()) or any(self.sides.values())

    @property
    def open_parts(self) -> list[str]:
        return [part for part, items in self.parts.items() if not items]


async def examine(host: Host, plan: Plan, pages: Sequence[Page]) -> Findings:
    ranking = await rank(host, plan.question, pages)
    findings = Findings(ranking)
    if plan.comparison:
        for side, own in (await rank_sides(host, plan.comparison, pages)).items():
            findings.sides[side] = own.items
            findings.notes += filter(None, [own.note])
        findings.contrasts = contrasts(plan.comparison, ranking)
    else:
        findings.ranking = await with_second_step(host, plan.question, ranking, pages)
    findings.notes += filter(None, [findings.ranking.note])
    for part in plan.parts:
        ranking = await rank(host, part, pages)
        findings.parts[part] = ranking.items if ranking.answers else []
        findings.notes += filter(None, [ranking.note])
    return findings


def unmentioned(question: str, pages: Sequence[Page]) -> list[str]:
    """Return the question's words that no source has."""
    held = {term for page in pages for term in terms(f"{page.title} {page.markdown[:200_000]}")}
    return [
        word for word in telling_words(question) if len(word) > 3 and held.isdisjoint(terms(word))
    ]
