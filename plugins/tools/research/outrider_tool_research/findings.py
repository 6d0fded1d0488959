"""What the sources say on each facet of the question, and what they leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider import Host, Page
from outrider_lib_answers import best_sentences, is_answer, without_repeats
from outrider_lib_evidence import Ranked, Ranking, rank, telling_words, terms

from .following import rank_chains
from .planning import Plan

_FACET_SHORTLIST = 16
_SOURCES_HEARD = 5


@dataclass
class Findings:
    ranking: Ranking = field(default_factory=lambda: Ranking([], by_model=False))
    by_facet: dict[str, list[Ranked]] = field(default_factory=dict)
    open_facets: list[str] = field(default_factory=list)

    def best(self, count: int) -> list[Ranked]:
        """The best for each part of the question, then the best overall, with the leading sources heard."""
        whole, *parts = self.by_facet.values() or [[]]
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
            [*leading, *whole[:1], *firsts[:2], *head, *firsts, *whole], count + len(parts)
        )


async def examine(host: Host, plan: Plan, pages: Sequence[Page]) -> Findings:
    question, *parts = plan.facets
    findings = Findings(await rank_chains(host, question, pages))
    for facet in plan.facets:
        ranking = (
            await rank(host, facet, pages, _FACET_SHORTLIST) if facet in parts else findings.ranking
        )
        findings.by_facet[facet] = await best_sentences(host, facet, ranking)
        if not is_answer(facet, findings.by_facet[facet], by_model=ranking.by_model):
            findings.open_facets.append(facet)
    if parts and findings.open_facets == [question]:
        findings.open_facets = []
    return findings


def unmentioned(question: str, pages: Sequence[Page]) -> list[str]:
    """Return the question's words that no source has."""
    held = {term for page in pages for term in terms(f"{page.title} {page.markdown[:200_000]}")}
    return [
        word for word in telling_words(question) if len(word) > 3 and held.isdisjoint(terms(word))
    ]
