"""What the sources say on each facet of the question, and what they leave open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider import Host, Page
from outrider_lib_answers import best_sentences, is_answer, quote_text, without_repeats
from outrider_lib_core.evidence import Ranked, Ranking, rank, telling_words, terms

from .leads import rank_chains
from .plan import Plan

CONTRAST = re.compile(
    r"\b(?:however|but|whereas|unlike|instead|differ\w*|than|faster|slower|better|worse|cheaper|lacks?)\b",
    re.I,
)
_FACET_SHORTLIST = 16
_SOURCES_HEARD = 5


@dataclass
class Findings:
    ranking: Ranking = field(default_factory=lambda: Ranking([], by_model=False))
    by_facet: dict[str, list[Ranked]] = field(default_factory=dict)
    open_facets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    contrasts: list[Ranked] = field(default_factory=list)
    """Sentences that speak of all the compared things at once."""

    def best(self, count: int) -> list[Ranked]:
        """The best for each part of the question, then the best overall, with the leading sources heard."""
        whole = next(iter(self.by_facet.values()), [])
        parts = [
            items
            for facet, items in list(self.by_facet.items())[1:]
            if facet not in self.open_facets
        ]
        leading = [items[0] for items in parts] + [items[1] for items in parts if len(items) > 1]
        firsts = list({item.page.url: item for item in reversed(whole)}.values())
        firsts = sorted(firsts, key=lambda item: -item.score)[:_SOURCES_HEARD]
        head = whole[: count - _SOURCES_HEARD + 2]
        return without_repeats(
            [*self.contrasts[:2], *leading, *whole[:1], *firsts[:2], *head, *firsts, *whole],
            count + len(parts),
        )


async def examine(host: Host, plan: Plan, pages: Sequence[Page]) -> Findings:
    question, *parts = plan.facets
    findings = Findings(await rank_chains(host, question, pages))
    for facet in plan.facets:
        ranking = (
            await rank(host, facet, pages, _FACET_SHORTLIST) if facet in parts else findings.ranking
        )
        sentences = await best_sentences(host, facet, ranking)
        findings.by_facet[facet] = sentences.items
        findings.notes += filter(None, [ranking.note, sentences.note])
        if not is_answer(facet, sentences.items, by_model=sentences.by_model):
            findings.open_facets.append(facet)
    if plan.entities:
        findings.contrasts = _contrasts(plan, findings.by_facet[question])
    if parts and findings.open_facets == [question]:
        findings.open_facets = []
    return findings


def _contrasts(plan: Plan, sentences: Sequence[Ranked]) -> list[Ranked]:
    """Spaces are left out, as prose says "deep copy" for `deepcopy`."""
    wanted = ["".join(terms(entity)) for entity in plan.entities]
    return [
        item
        for item in sentences
        if CONTRAST.search(quote_text(item))
        and all(e in "".join(terms(quote_text(item))) for e in wanted)
    ]


def unmentioned(question: str, pages: Sequence[Page]) -> list[str]:
    """Return the question's words that no source has."""
    held = {term for page in pages for term in terms(f"{page.title} {page.markdown[:200_000]}")}
    return [
        word for word in telling_words(question) if len(word) > 3 and held.isdisjoint(terms(word))
    ]
