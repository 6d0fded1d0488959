"""The seed, and the three rankings of pages like it: keywords, meaning and the web."""

import re
from collections import Counter
from dataclasses import dataclass, field

from outrider import Call, Filter, Json, OutriderError, Page, Scope, without_anchor
from outrider_lib_core.evidence import (
    Passage,
    bm25,
    cosines,
    language_of,
    model_failure,
    plain,
    query_terms,
    reads,
    telling_words,
    terms,
)
from outrider_lib_core.index import Match, by_keywords, by_meaning
from outrider_lib_core.ocr import ocr_budget
from outrider_lib_core.pages import Domains, PageRequest, page_key, read, recall

_KEY_WORDS, _WEB_WORDS = 16, 8
_OPENING_CHARS = 1200
# The nearest vector is not therefore near.
_UNRELATED = 0.2
_CRAWLED = 30


@dataclass(frozen=True)
class Seed:
    words: list[str]
    text: str
    domains: Domains
    page: Page | None = None
    requested_url: str = ""

    @classmethod
    def of_page(cls, page: Page, requested_url: str, domains: Domains) -> "Seed":
        text = plain(page.markdown[:50_000])
        counts = Counter(telling_words(" ".join(re.findall(r"[^\W\d]\w{3,29}", text.lower()))))
        # Long words are rarer, and say more about a page.
        common = sorted(counts, key=lambda word: -counts[word] * min(len(word) - 2, 8))
        title = telling_words(" ".join(re.findall(r"[^\W\d]\w+", page.title.lower())))[:6]
        words = list(dict.fromkeys([*title, *common]))[:_KEY_WORDS]
        return cls(words, f"{page.title}: {text[:_OPENING_CHARS]}", domains, page, requested_url)

    def admits(self, url: str, page: Page | None = None) -> bool:
        own = map(page_key, (self.page.url, self.requested_url)) if self.page else ()
        is_copy = page and self.page and page.content_hash == self.page.content_hash
        return self.domains.admits(url) and page_key(without_anchor(url)) not in own and not is_copy


@dataclass
class Signals:
    keywords: list[Match] = field(default_factory=list)
    meaning: list[Match] = field(default_factory=list)
    web: list[Json] = field(default_factory=list)
    embedding_available: bool = False
    has_backlog: bool = False
    """Some stored pages could not be searched by meaning yet."""
    warnings: list[str] = field(default_factory=list)


async def search_store(call: Call, seed: Seed, limit: int, signals: Signals) -> None:
    scope, include = Scope(call.owner), seed.domains.include
    where = Filter(f"*{include[0]}*" if len(include) == 1 else None)
    depth = 2 * limit + (100 if include or seed.domains.exclude else 5)
    found = (await by_keywords(call, scope, " ".join(seed.words), where, depth)).items
    signals.keywords = [match for match in found if seed.admits(match.page.url, match.page)]
    embedder = call.host.embedder
    if embedder is None or not reads(embedder, language_of(seed.text)):
        return
    try:
        near = await by_meaning(call, scope, seed.text, where, depth)
    except Exception as error:
        # A store without vectors is a choice, and a broken one has already failed the call.
        if call.host.store.index.holds_vectors:
            failure = model_failure(call.host, "The search by meaning", error)
            signals.warnings.append(f"Searched by keywords alone. {failure}")
        return
    signals.embedding_available = True
    if near.note:
        signals.has_backlog = True
        signals.warnings.append(near.note)
    signals.meaning = [
        m for m in near.items if m.score >= _UNRELATED and seed.admits(m.page.url, m.page)
    ]


async def search_web(call: Call, seed: Seed, limit: int, signals: Signals) -> None:
    try:
        reply = await call.tool(
            "search",
            query=[" ".join(seed.words[:_WEB_WORDS]) if seed.page else seed.text],
            max_results=min(limit + 1, 20),
            include_content=False,
            include_domains=seed.domains.include,
            exclude_domains=seed.domains.exclude,
        )
    except OutriderError as error:
        signals.warnings.append(f"The web was not searched. {error.message}")
    else:
        signals.web = [row for row in reply["results"] if seed.admits(row["url"])]


async def rank_linked_pages(call: Call, seed: Seed, limit: int, signals: Signals) -> None:
    """Crawl the pages that the seed links to, and rank those alone."""
    reply = await call.tool(
        "crawl", url=seed.requested_url, max_depth=1, max_pages=max(_CRAWLED, limit + 1)
    )
    stored = [await recall(call, PageRequest(row["url"])) for row in reply["pages"]]
    pages = [page for page in stored if page and seed.admits(page.url, page)]
    texts = [f"{page.title}: {plain(page.markdown[:20_000])}" for page in pages]
    near = await cosines(call.host, seed.text, [text[:_OPENING_CHARS] for text in texts])
    if near.note:
        signals.warnings.append(near.note)
    if near.values is not None:
        scores = near.values
        signals.embedding_available, ranking = True, signals.meaning
    else:
        scores, ranking = (
            bm25(query_terms(" ".join(seed.words)), [*map(terms, texts)]),
            signals.keywords,
        )
    matches = [
        Match(page, Passage(0, 0), score)
        for page, score in zip(pages, scores, strict=True)
        if score > 0
    ]
    ranking += sorted(matches, key=lambda match: -match.score)


async def try_read(call: Call, url: str, pages: dict[str, Page]) -> None:
    try:
        with ocr_budget(0):
            pages[url] = (await read(call, PageRequest(url, render_js="never", timeout=8))).page
    except OutriderError as error:
        call.host.log("debug", "a similar page was not read", reason=error.reason)
