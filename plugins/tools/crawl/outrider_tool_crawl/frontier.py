"""Which addresses a crawl takes, and in what order."""

import heapq
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from outrider import without_anchor
from outrider_lib_core.pages import without_tracking

from .patterns import Patterns
from .request import CrawlRequest

_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|m?js|map|woff2?|ttf|mp[34]|webm|mov|zip|gz|tgz|bz2|xz|7z|tar"
    r"|exe|msi|dmg|deb|rpm|whl|iso|jar)$",
    re.I,
)
_SIGNS_OUT = re.compile(r"(?:log|sign)[-_]?(?:out|off)", re.I)
_MAX_REPEATS = 3
_MAX_KNOWN = 200_000


def _site(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


class Frontier:
    """The whole site is in bounds, but the seed's own folder goes first."""

    def __init__(self, request: CrawlRequest, patterns: Patterns) -> None:
        self.patterns = patterns
        self._max_depth = request.max_depth
        self._order = -1 if request.strategy == "dfs" else 1
        self._signed_in = request.use_auth
        self._queue: list[tuple[bool, int, int, str]] = []
        self._counter = itertools.count()
        self._links: dict[str, list[str]] = {}
        self._site = self._folder = ""
        self.depths: dict[str, int] = {}
        self.skipped: dict[str, str] = {}
        """The reason for each address that was passed over."""

    def __len__(self) -> int:
        return len(self._queue)

    def centre_on(self, url: str) -> None:
        path = urlsplit(url).path
        self._site, self._folder = _site(url), path[: path.rfind("/") + 1]

    def refusal(self, url: str) -> str | None:
        if reason := self.out_of_bounds(url):
            return reason
        return None if self.patterns.allows(url) else "pattern"

    def out_of_bounds(self, url: str) -> str | None:
        """Return the reason to pass an address over, whatever the patterns say."""
        parts = urlsplit(url)
        if _site(url) != self._site:
            return "other_site"
        if _NOT_A_PAGE.search(parts.path):
            return "not_a_page"
        if self._signed_in and _SIGNS_OUT.search(url):
            return "signs_out"
        words = Counter(
            part
            for part in re.split("[/&]", f"{parts.path}/{parts.query}")
            if part and not part.isdigit()
        )
        if max(words.values(), default=0) > _MAX_REPEATS:
            return "trap"
        return None

    def _address(self, link: str) -> str:
        return link if link in self.depths else without_tracking(without_anchor(link))

    def on_site(self, links: Iterable[str]) -> Iterator[str]:
        """Yield the addresses that `patterns` must match before `links` are added."""
        return (url for url in map(self._address, links) if _site(url) == self._site)

    def add(self, urls: Iterable[str], depth: int) -> list[str]:
        """Return the addresses that are in bounds."""
        taken = []
        for link in urls:
            url = self._address(link)
            if url not in self.depths:
                if (
                    self.skipped.get(url, "max_depth") != "max_depth"
                    or len(self.depths) > _MAX_KNOWN
                ):
                    continue
                if reason := self.refusal(url):
                    self.skipped[url] = reason
                    continue
            taken.append(url)
            self._reach(url, depth)
        return taken

    def _reach(self, url: str, depth: int) -> None:
        if url in self.depths:
            # A shorter way to a page brings its links within reach.
            if depth < self.depths[url]:
                self.depths[url] = depth
                self.add(self._links.get(url, ()), depth + 1)
        elif depth > self._max_depth:
            self.skipped[url] = "max_depth"
        else:
            self.skipped.pop(url, None)
            self.depths[url] = depth
            outside = not urlsplit(url).path.startswith(self._folder)
            heapq.heappush(self._queue, (outside, self._order * depth, next(self._counter), url))

    async def follow(self, url: str, links: Sequence[str]) -> list[str]:
        await self.patterns.match(self.on_site(links))
        self._links[url] = self.add(links, self.depths[url] + 1)
        return self._links[url]

    def pop(self) -> str:
        return heapq.heappop(self._queue)[-1]
