"""The pages that the agent could read next, by how promising they look."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from outrider import Page, host_of
from outrider_lib_core.evidence import query_terms, terms
from outrider_lib_core.pages import page_key

_LINK = re.compile(r"(?<!!)\[([^\[\]]{1,200})\]\((https?://[^()\s]{1,2000})\)")
_MAX_LINKS = 2000
_PROMISING = 0.25


@dataclass
class Leads:
    _scores: dict[str, float] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=set)

    def add(self, urls: Iterable[str], score: float, decay: float = 1.0) -> None:
        """A page that several searches or links point to rises."""
        for rank, link in enumerate(urls):
            url, new = link.partition("#")[0], score * decay**rank
            old = self._scores.get(url, 0)
            self._scores[url] = max(old, new) + 0.2 * min(old, new)

    def add_links(self, page: Page, prompt: str, missing: Sequence[str]) -> None:
        """A link promises what its text and address say; a missing field's name counts most."""
        asked, fields = set(query_terms(prompt)), [set(query_terms(words)) for words in missing]
        links = dict.fromkeys(page.details.links[:_MAX_LINKS], "")
        for text, url in _LINK.findall(page.markdown[:300_000])[:_MAX_LINKS]:
            links[url.partition("#")[0]] = f"{links.get(url.partition('#')[0], '')} {text}"[:400]
        for url, text in links.items():
            words = set(terms(f"{text} {url.split('/', 3)[-1]}"))
            for_field = max((len(words & each) / len(each) for each in fields if each), default=0)
            score = (for_field + len(words & asked) / min(len(asked) or 1, 4)) * (
                1 if host_of(url) == host_of(page.url) else 0.7
            )
            if score >= _PROMISING:
                self.add([url], min(score, 1.2) * 0.8)

    def take(self, count: int) -> list[str]:
        taken: list[str] = []
        for url in sorted(self._scores, key=lambda url: -self._scores[url]):
            if len(taken) < count and page_key(url) not in self._taken:
                self._taken.add(page_key(url))
                taken.append(url)
        return taken
