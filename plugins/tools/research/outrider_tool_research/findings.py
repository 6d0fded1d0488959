"""What the sources say on the question and each part of it, and what they leave open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from outrider import Host, Page
from outrider_lib_answers import quote_text
from outrider_lib_core.evidence import Ranked, Ranking, rank, telling_words, terms

from .leads import with_second_step
from .plan import NewTopic, Plan
from .sides import contrasts, rank_sides

_INSTRUCTION = re.compile(
    r"^(?:please )?(?:compare|contrast|explain|describe|summari[sz]e|tell me|show me) ", re.I
)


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


async def _rank_part(
    host: Host, part: str, topic: NewTopic | None, pages: Sequence[Page]
) -> Ranking:
    """A passage that only answers the first part must not pass for an answer on a new topic."""
    ranking = await rank(host, part, pages)
    if topic is None:
        return ranking
    on_topic = [item for item in ranking.items if topic.terms.issubset(terms(quote_text(item)))]
    ranking = replace(ranking, items=on_topic)
    return ranking if ranking.answers else await rank(host, topic.question, pages)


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
        ranking = await _rank_part(host, part, plan.new_topics.get(part), pages)
        findings.parts[part] = ranking.items if ranking.answers else []
        findings.notes += filter(None, [ranking.note])
    return findings


def unmentioned(plan: Plan, pages: Sequence[Page]) -> list[str]:
    """Return the words for what is asked about that no source has."""
    if plan.comparison:
        # Its other words, such as "compare" and "difference", only say what to do.
        asked = " ".join([*plan.comparison.sides, plan.comparison.context, plan.comparison.aspect])
    else:
        asked = _INSTRUCTION.sub("", plan.question)
    held = {term for page in pages for term in terms(f"{page.title} {page.markdown[:200_000]}")}
    return [
        word
        for word in dict.fromkeys(telling_words(asked))
        if len(word) > 3 and held.isdisjoint(terms(word))
    ]
