"""What kind of question it is, what it asks, and what to search for."""

import re
from dataclasses import dataclass

from outrider_lib_core.evidence import names_in, telling_words

from .comparison import Comparison, comparison_in

_NEXT_QUESTION = re.compile(r"\?\s+|[,;]? and (?=(?:how|what|why|when|where)\b)", re.I)
_KINDS = {
    "how-to": r"how (?:to|(?:do|can|should) (?:i|you|we|one))\b",
    "concept": r"what (?:is|are)\b|explain|describe|overview",
}
_ANGLES = {"how-to": ("guide", "example"), "concept": ("explained", "overview")}
_MAX_PARTS = 8


@dataclass(frozen=True)
class Plan:
    question: str
    kind: str
    parts: list[str]
    """What the answer must cover, each as a question, if there is more than one thing."""

    comparison: Comparison | None
    queries: list[str]

    @property
    def side_queries(self) -> list[str]:
        if self.comparison is None:
            return []
        return [self.comparison.query_for(side) for side in self.comparison.sides]


def _other_wordings(question: str, subject: str, kind: str) -> list[str]:
    names = sorted(names_in(question), key=lambda name: -len(name))
    clauses = [
        " ".join(telling_words(clause))
        for clause in re.split(r", | (?:which|who|that) ", question)
        if len(clause.split()) > 3
    ]
    angles = [f"{subject} {angle}" for angle in _ANGLES.get(kind, ())]
    return [*(name for name in names if " " in name), *clauses, *names, *angles]


def plan(question: str, fields: list[str], count: int) -> Plan:
    """Plan `count` queries, or more if a comparison needs them: each side gets its own."""
    asked = [part for part in _NEXT_QUESTION.split(question) if len(part.split()) > 2][:4]
    first = asked[0] if len(asked) > 1 else question
    comparison = comparison_in(first)
    subject = " ".join(telling_words(first)[:8])
    parts = [f"{field} {subject}" for field in fields]
    if len(asked) > 1 and comparison is None:
        # A later part often says only "it".
        parts = [first, *(f"{part.rstrip('?')} ({subject})" for part in asked[1:]), *parts]
    kinds = (name for name, opening in _KINDS.items() if re.match(opening, question, re.I))
    kind = "comparison" if comparison else next(kinds, "general")
    sides = [comparison.query_for(side) for side in comparison.sides] if comparison else []
    distinct: dict[str, str] = {}
    for query in (question, *sides, *parts, *_other_wordings(question, subject, kind)):
        distinct.setdefault(query.lower(), query)
    queries = list(distinct.values())[: max(count, 1 + len(sides))]
    return Plan(question, kind, parts[:_MAX_PARTS], comparison, queries)
