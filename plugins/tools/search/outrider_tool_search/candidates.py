"""One candidate for each page, however many engines and addresses led to it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from outrider import Hit, OutriderError, clean_url, host_of, split_credentials, without_anchor
from outrider_lib_core.engines import EngineOutcome
from outrider_lib_core.pages import PageResult, page_key, without_tracking
from outrider_lib_engines import day

from .request import SearchRequest

# Smaller than the usual 60: an engine has read the whole page, and the other signals only a snippet.
_RRF_K = 6
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)(?!\d)")
_TELLING_SNIPPET = 80


@dataclass(eq=False)
class Candidate:
    hit: Hit
    engines: list[str] = field(default_factory=list)
    fused: float = 0.0
    found: PageResult | None = None
    failure: OutriderError | None = None
    components: dict[str, float] = field(default_factory=dict)

    @property
    def dated(self) -> tuple[date | None, str]:
        """Return when the page was published, and who says so."""
        declared = self.found and self.found.page.details.metadata.get("date")
        in_url = _DATE_IN_URL.search(self.hit.url)
        claims = {
            "page": day(declared or None),
            "engine": self.hit.published,
            "url": day("-".join(in_url.groups())) if in_url else None,
        }
        return next(((when, source) for source, when in claims.items() if when), (None, ""))

    def absorb(self, other: "Candidate") -> None:
        self.engines = list(dict.fromkeys(self.engines + other.engines))
        self.hit = replace(
            self.hit,
            title=self.hit.title or other.hit.title,
            snippet=self.hit.snippet or other.hit.snippet,
            published=self.hit.published or other.hit.published,
        )


def _keys(hit: Hit, category: str) -> list[object]:
    if category == "images":
        return [hit.image_url or hit.url]
    keys: list[object] = [page_key(without_anchor(hit.url))]
    if len(hit.snippet) >= _TELLING_SNIPPET:
        keys.append((hit.title.lower(), hit.snippet[: 2 * _TELLING_SNIPPET].lower()))
    return keys


def _usable(hits: Iterable[Hit], request: SearchRequest) -> Iterable[Hit]:
    for hit in hits:
        try:
            url = without_tracking(split_credentials(clean_url(hit.url))[0])
        except OutriderError:
            continue
        if request.admits_url(url) and request.queries[0].admits(hit):
            fragment = hit.url.partition("#")[2].partition(":~:")[0]
            yield replace(
                hit, url=f"{url}#{fragment}" if fragment else url, title=hit.title or host_of(url)
            )


def merge(outcomes: Sequence[EngineOutcome], request: SearchRequest) -> list[Candidate]:
    """Fuse the lists by reciprocal rank. Earlier outcomes give the title and the address."""
    known: dict[object, Candidate] = {}
    for outcome in outcomes:
        counted: set[Candidate] = set()
        for hit in _usable(outcome.hits, request):
            keys, new = _keys(hit, request.queries[0].category), Candidate(hit, [outcome.engine])
            candidate = next((known[key] for key in keys if key in known), new)
            candidate.absorb(new)
            known |= dict.fromkeys(keys, candidate)
            if candidate not in counted:
                counted.add(candidate)
                candidate.fused += 1 / (_RRF_K + len(counted))
    return sorted(dict.fromkeys(known.values()), key=lambda candidate: -candidate.fused)


def merge_mirrors(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Once read, pages with the same text are one."""
    kept: dict[object, Candidate] = {}
    for candidate in candidates:
        key = candidate.found.page.content_hash if candidate.found else candidate
        kept.setdefault(key, candidate).absorb(candidate)
    return list(kept.values())
