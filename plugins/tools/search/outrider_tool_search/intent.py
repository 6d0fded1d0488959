"""What a query is after, as far as its words tell."""

import re
from datetime import date, timedelta

from outrider import Json
from outrider_lib_core.evidence import language_of, names_in, telling_words

from .request import SearchRequest

_INTENTS = {
    "code": r"\b(?:\w*error|exception|traceback|segfault|stack ?trace|github|regex)\b|\w\(\)|::",
    "papers": r"\b(?:papers?|arxiv|doi|preprint|study|studies|meta-analysis)\b",
    "news": r"\b(?:news|latest|today|yesterday|breaking|recent(?:ly)?|this (?:week|month)|announce\w*)\b",
    "docs": r"\b(?:docs?|documentation|api|manual|reference|tutorial|how (?:to|do))\b",
}
_RECENT = {"today": 1, "yesterday": 2, "this week": 7, "last week": 14, "this month": 31}
_COMPOUND = re.compile(r"\b\w+(?:[-_.]\w+)+|\b[a-z]+[A-Z]\w*|\b\w+(?:\+\+|#)")
# Everyday words that are also well-known products.
_BRANDS = frozenset(
    "amazon angular apple astro bun chrome dart edge electron express flask go jaguar java mercury "
    "next notion oracle pandas python rails react remix ruby rust safari shell signal slack spark "
    "spring square stripe swift unity windows zoom".split()
)


def _date_hint(text: str) -> Json | None:
    today = date.today()
    for words, days in _RECENT.items():
        if re.search(rf"\b{words}\b", text):
            return {"fromDate": str(today - timedelta(days)), "toDate": str(today)}
    if years := re.findall(r"\b(?:19|20)\d\d\b", text):
        return {"fromDate": f"{min(years)}-01-01", "toDate": f"{max(years)}-12-31"}
    return None


def understand(request: SearchRequest) -> Json:
    question = request.questions[0]
    lower, words = question.lower(), telling_words(question)
    guess = next((name for name, signs in _INTENTS.items() if re.search(signs, lower)), "general")
    return {
        "intent": request.category or guess,
        "entities": names_in(question),
        "date_hint": _date_hint(lower),
        "language": request.queries[0].language or language_of(question),
        "is_brand_collision_prone": len(words) <= 2
        and not _BRANDS.isdisjoint(map(str.lower, words)),
        "rewrites": [" ".join(words)] if len(words) < len(question.split()) else [],
        "compound_terms": list(dict.fromkeys(_COMPOUND.findall(question))),
    }
