"""The sentences of passages, for holding claims against each other and for finding leads."""

from collections.abc import Sequence
from dataclasses import replace

from outrider_lib_answers import quote_text
from outrider_lib_core.evidence import Ranked, query_terms, sentences, terms


def sentences_of(item: Ranked) -> list[Ranked]:
    spans = sentences(item.page.markdown, item.passage.start, item.passage.end)
    found = [replace(item, passage=replace(item.passage, start=a, end=b)) for a, b in spans]
    return found or [item]


def closest_sentences(question: str, items: Sequence[Ranked]) -> list[Ranked]:
    """Return the sentences of the passages, those with most of the question's words first."""
    asked = set(query_terms(question))

    def shared(sentence: Ranked) -> int:
        # The page's subject is understood in each of its sentences.
        return len(asked.intersection(terms(f"{sentence.page.title} {quote_text(sentence)}")))

    return sorted((each for item in items for each in sentences_of(item)), key=shared, reverse=True)
