"""What kind of question it is, what it asks, and what to search for."""

import re
from dataclasses import dataclass

from outrider_lib_core.evidence import names_in, telling_words

_COMPARING = (
    r"differences? between (?P<list>.+? and .+?)(?P<about> (?:in|for|when|as|on) .+)?",
    r"how (?:do|does|is|are) (?P<list>.+? and .+?) (?:differ|different|compare)(?P<about>.*)",
    r"how (?:does|is|do|are) (?P<list>.+? (?:differ|different|compare) (?:from|to|with) .+?)"
    r"(?P<about> (?:in|for|when) .+)?",
    r"^compare (?P<list>.+? (?:and|with|to) .+?)(?P<about> (?:in|for|on|as) .+)?",
    r"(?P<list>[^:,]+? (?:vs\.?|versus) .+?)(?P<about>(?: (?:in|for|on|as) |: ).+)?",
    r"(?P<about>^(?:which|who|should) [^,]+), (?P<list>[^,]+ or [^,]+)",
)
_BETWEEN = re.compile(
    r",? (?:and|or|vs\.?|versus|with|to|(?:differ|different|compare) (?:from|to|with)) |, ", re.I
)
_NEXT_QUESTION = re.compile(r"\?\s+|[,;]? and (?=(?:how|what|why|when|where)\b)", re.I)
_KINDS = {
    "how-to": r"how (?:to|(?:do|can|should) (?:i|you|we|one))\b",
    "concept": r"what (?:is|are)\b|explain|describe|overview",
}
_ANGLES = {"how-to": ("guide", "example"), "concept": ("explained", "overview")}


@dataclass(frozen=True)
class Plan:
    kind: str
    facets: list[str]
    """The things that the answer must cover, each as a question; the whole question first."""

    entities: list[str]
    about: str
    queries: list[str]

    def facet_of(self, entity: str) -> str:
        return _facet(entity, self.about)


def _facet(entity: str, about: str) -> str:
    return f"{entity} {about}" if about else f"What is {entity}?"


def _compared(question: str) -> tuple[list[str], str]:
    for pattern in _COMPARING:
        if found := re.search(f"{pattern}$", question.rstrip("?. "), re.I):
            entities = [
                name
                for part in _BETWEEN.split(found["list"])
                if (name := re.sub(r"^(?:the|an?) ", "", part.strip()))
            ]
            if len(entities) > 1 and all(
                len(name.split()) <= 6 and name not in ("it", "that", "them") for name in entities
            ):
                return entities[:4], " ".join(telling_words(found["about"] or ""))
    return [], ""


def plan(question: str, fields: list[str], count: int) -> Plan:
    parts = [part for part in _NEXT_QUESTION.split(question) if len(part.split()) > 2][:4]
    entities, about = _compared(question) if len(parts) < 2 else ([], "")
    subject = " ".join(telling_words(parts[0] if parts else question)[:8])
    # A later part often says only "it".
    facets = (
        [*parts[:1], *(f"{part.rstrip('?')} ({subject})" for part in parts[1:])]
        if len(parts) > 1
        else []
    )
    facets += [_facet(entity, about) for entity in entities] + [
        f"{field} {subject}" for field in fields
    ]
    kind = next(
        (name for name, opening in _KINDS.items() if re.match(opening, question, re.I)), "general"
    )
    names = sorted(names_in(question), key=lambda name: -len(name))
    clauses = [
        " ".join(telling_words(clause))
        for clause in re.split(r", | (?:which|who|that) ", question)
        if len(clause.split()) > 3
    ]
    angles = [f"{subject} {angle}" for angle in _ANGLES.get(kind, ())]
    queries = [
        question,
        *facets,
        *(name for name in names if " " in name),
        *clauses,
        *names,
        *angles,
    ]
    distinct = {query.lower(): query for query in reversed(queries)}
    ordered = [query for query in dict.fromkeys(queries) if distinct[query.lower()] == query]
    return Plan(
        "comparison" if entities else kind,
        [question, *facets[:8]],
        entities,
        about,
        ordered[:count],
    )
