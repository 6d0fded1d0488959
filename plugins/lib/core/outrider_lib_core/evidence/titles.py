"""How well the heading or term above a passage fits a question."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from .terms import query_terms, terms

_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:--[a-z][\w-]*|[A-Za-z_]\w*(?:[._]\w+)+|[A-Za-z]*[a-z][A-Z]\w*|[A-Z]{3,}\b)"
)
# An entry's name opens its title, or follows a comma, a number or a word such as `class`.
_NAME = re.compile(r"(?:^|, )(?:[\d.]+ |(?:[a-z]+|PRAGMA) (?=\w+[._]))?(-{0,2}[\w.-]+)")


@dataclass(frozen=True)
class TitleMatcher:
    identifiers: frozenset[str]
    wanted: frozenset[str]

    @classmethod
    def of(cls, question: str, telling: Collection[str]) -> "TitleMatcher":
        """`telling` are the question's terms without the names of products."""
        found = _IDENTIFIER.findall(question)
        identifiers = {name for name in found if not set(terms(name)).isdisjoint(telling)}
        return cls(frozenset(identifiers), frozenset(telling))

    def names_entry(self, heading: str) -> bool:
        """Tell whether the passage is in the entry for an identifier, such as `work_mem`."""
        if not self.identifiers:
            return False
        titles = (title.partition("(")[0] for title in heading.split(" > ")[-2:])
        names = {name for title in titles for name in _NAME.findall(title)}
        return any(f".{name}".endswith(f".{each}") for name in names for each in self.identifiers)

    def likeness(self, heading: str) -> float:
        """Return 1 if the nearest title has just the question's words, and 0 if it has none."""
        title = {term for term in query_terms(heading.rpartition(" > ")[2]) if not term.isdigit()}
        return len(title & self.wanted) / max(len(title | self.wanted), 1)
