"""Read the frontier's pages, several at a time. Each is stored as soon as it is read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import anyio

from outrider import Call, OutriderError, Page
from outrider_lib_core.pages import PageRequest, PageResult, read

from .evictions import Evictions
from .frontier import Frontier
from .lists import is_copy, view_keys_of
from .politeness import Politeness
from .request import CrawlRequest

_AT_ONCE = 6
_RETRIES = 3
_FIRST_WAIT, _LONGEST_WAIT = 2.0, 120.0
_SKIPS = (
    "duplicate",
    "robots",
    "other_site",
    "pattern",
    "trap",
    "not_a_page",
    "signs_out",
    "unsupported_content",
)
_FATAL = ("disk_full", "store_unavailable", "invalid_input")
# A site whose every address fails or repeats must not keep a small crawl going.
_TRIES_PER_PAGE, _SPARE_TRIES = 3, 50


class _UnmatchedError(Exception):
    """A redirect ended at an address that the patterns have not seen, and `vet` cannot wait."""

    def __init__(self, url: str) -> None:
        self.url = url


class _CopyError(OutriderError):
    """The page adds nothing to its canonical, though its links may."""

    def __init__(self, page: Page) -> None:
        super().__init__("duplicate", "The page was skipped: duplicate.")
        self.page = page


@dataclass
class Crawler:
    call: Call
    request: CrawlRequest
    frontier: Frontier
    politeness: Politeness
    evictions: Evictions
    follows_links: bool
    pages: dict[str, Page] = field(default_factory=dict)
    """By the address that was asked for."""

    graph: dict[str, list[str]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    unchanged: set[str] = field(default_factory=set)
    stopped: str | None = None
    sitemap_url: str | None = None
    """The sitemap that the seed names."""

    _claimed: dict[str, str] = field(default_factory=dict)
    _targets: dict[str, str] = field(default_factory=dict)
    """Where an address first redirected to. A site may choose another target each time."""

    def _redirect_refusal(self, asked: str, target: str) -> str | None:
        if reason := self.frontier.out_of_bounds(target):
            return reason
        if not self.frontier.patterns.knows(target):
            if asked not in self._targets:
                raise _UnmatchedError(target)
            target = self._targets[asked]
        return self.frontier.refusal(target)

    def _vet_canonical(self, page: Page) -> None:
        named: str = page.details.metadata.get("canonical_url", "")
        canonical = self.pages.get(self._claimed.get(named, named))
        if canonical and canonical.url != page.url:
            self.frontier.view_keys |= view_keys_of(page, canonical)
            if is_copy(page, canonical):
                raise _CopyError(page)

    def _vet(self, asked: str, page: Page) -> None:
        reason = None
        if self.pages and page.url != asked:
            reason = self._redirect_refusal(asked, page.url)
        if not reason:
            self._vet_canonical(page)
        if not reason and any(
            self._claimed.setdefault(key, asked) != asked for key in (page.url, page.content_hash)
        ):
            reason = "duplicate"
        if reason:
            raise OutriderError(reason, f"The page was skipped: {reason}.")

    async def _obey_robots(self, url: str) -> None:
        if not await self.politeness.allows(url):
            hint = "`fetch` reads a single page that you ask for."
            raise OutriderError(
                "robots", "The site's robots.txt forbids crawling that page.", hint, status=403
            )

    async def _read(self, url: str) -> PageResult:
        await self._obey_robots(url)
        page_request = PageRequest(
            url,
            cache="never" if self.request.force_refresh else "confirmed",
            use_auth=self.request.use_auth,
            keep=True,
            vet=lambda page: self._vet(url, page),
            before_request=lambda: self.politeness.take_turn(url),
            vet_frame=self._obey_robots,
        )
        for attempt in range(_RETRIES):
            try:
                return await read(self.call, page_request)
            except OutriderError as error:
                if error.reason != "http_429" and "retry_after" not in error.details:
                    raise
                wait = error.details.get("retry_after", _FIRST_WAIT * 2**attempt)
                if wait > _LONGEST_WAIT:
                    self.stopped = f"The site asks for a pause of {wait} s."
                    raise
                self.politeness.slow_down(url, wait)
        return await read(self.call, page_request)

    async def _read_matched(self, url: str) -> PageResult:
        try:
            return await self._read(url)
        except _UnmatchedError as redirect:
            self._targets[url] = redirect.url
        await self.frontier.patterns.match([self._targets[url]])
        if reason := self.frontier.refusal(self._targets[url]):
            raise OutriderError(reason, f"The page was skipped: {reason}.")
        return await self._read(url)

    async def _follow(self, url: str, page: Page) -> list[str]:
        next_url = page.details.metadata.get("next_url", "")
        return await self.frontier.follow(url, page.details.links, next_url)

    async def visit(self, url: str, *, is_seed: bool = False) -> None:
        try:
            found = await self._read_matched(url)
        except _CopyError as copy:
            if self.follows_links:
                await self._follow(url, copy.page)
            raise
        if is_seed:
            metadata = found.page.details.metadata
            self.frontier.centre_on(found.page.url, metadata.get("language", ""))
            self.sitemap_url = metadata.get("sitemap_url")
        elif not self.pages:
            self.frontier.move_to(found.page.url)
        # The links are kept by the frontier, and would be most of a large crawl's memory.
        self.pages[url] = Page(
            found.page.url, found.page.title, found.page.markdown, found.page.fetched_at
        )
        if found.cached or found.baseline == found.page.markdown:
            self.unchanged.add(url)
        await self.evictions.note(found)
        self.frontier.depths.setdefault(found.page.url, self.frontier.depths[url])
        links = found.page.details.links
        if self.follows_links:
            self.graph[found.page.url] = await self._follow(url, found.page)
        elif self.request.extract_links:
            self.graph[found.page.url] = [link for link in links if link in self.frontier.depths]

    async def drop_evicted(self) -> None:
        """Leave in `pages` only what is still stored."""
        await self.evictions.recount(self.pages.values())
        for url, page in list(self.pages.items()):
            if page.url in self.evictions.lost:
                del self.pages[url]
                self.unchanged.discard(url)
                self.frontier.skipped[url] = "evicted"

    async def _costs_a_request(self, url: str) -> bool:
        with suppress(OutriderError):
            return await self.politeness.allows(url)
        return True

    async def run(self, is_done: Callable[[], bool]) -> None:
        running, tries, finished = 0, 0, anyio.Semaphore(0)

        async def work(url: str) -> None:
            try:
                await self.visit(url)
            except OutriderError as error:
                if error.reason in _FATAL:
                    raise
                if error.reason in _SKIPS:
                    self.frontier.skipped[url] = error.reason
                else:
                    self.errors[url] = error.reason
            finished.release()

        at_once = 1 if self.request.strategy == "dfs" else _AT_ONCE
        async with anyio.create_task_group() as group:
            while True:
                if tries > _TRIES_PER_PAGE * self.request.max_pages + _SPARE_TRIES:
                    self.stopped = "Too many addresses failed or repeated other pages."
                room = min(at_once, self.request.max_pages - len(self.pages)) - running
                if room > 0 and len(self.frontier) and not self.stopped and not is_done():
                    url = self.frontier.pop()
                    running, tries = running + 1, tries + await self._costs_a_request(url)
                    group.start_soon(work, url)
                elif running:
                    await finished.acquire()
                    running -= 1
                    total = min(
                        len(self.pages) + running + len(self.frontier), self.request.max_pages
                    )
                    await self.call.progress(
                        len(self.pages), total, f"{len(self.pages)} pages stored"
                    )
                else:
                    return
