"""What a site asks of crawlers: its robots.txt, and a pace."""

import codecs
import time

import anyio
from protego import Protego

from outrider import Call, Host, OutriderError, Reply, Request, host_of, origin_of
from outrider_lib_core.pages import fetch_file

from . import CRAWL_DELAY_MS

AGENT = "Outrider"
_ROBOTS_BYTES = 512 * 1024


def parse_robots(body: bytes) -> Protego:
    return Protego.parse(body[:_ROBOTS_BYTES].lstrip(codecs.BOM_UTF8).decode(errors="replace"))


class _Turns:
    """When each host may next be asked, by any crawl of this process."""

    def __init__(self, host: Host) -> None:
        self.next_at: dict[str, float] = {}


class Politeness:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._next_at = call.host.shared(_Turns).next_at
        self._robots: dict[str, Protego] = {}
        self._loading = anyio.Lock()
        self._delay = call.host.settings[CRAWL_DELAY_MS] / 1000

    async def robots(self, url: str) -> Protego:
        origin = origin_of(url)
        if origin not in self._robots:
            async with self._loading:
                if origin not in self._robots:
                    self._robots[origin] = await self._load(origin)
        return self._robots[origin]

    async def _load(self, origin: str) -> Protego:
        # A site may refuse the file to plain clients, and still forbid crawling in it.
        reply = await self.get(f"{origin}/robots.txt", insist=True)
        # By RFC 9309 a missing file allows everything, and a failing one nothing.
        if reply.status >= 500 or reply.status == 429:
            message = f"{host_of(origin)} answered HTTP {reply.status} for its robots.txt."
            raise OutriderError("robots_unavailable", message, "Try again later.")
        robots = await anyio.to_thread.run_sync(
            parse_robots, reply.body if reply.status == 200 else b""
        )
        self._delay = max(self._delay, robots.crawl_delay(AGENT) or 0)
        return robots

    async def allows(self, url: str) -> bool:
        return bool((await self.robots(url)).can_fetch(url, AGENT))

    async def take_turn(self, url: str) -> None:
        host = host_of(url)
        while (wait := self._next_at.get(host, 0) - time.monotonic()) > 0:  # noqa: ASYNC110
            await anyio.sleep(wait)
        self._next_at[host] = time.monotonic() + self._delay

    def slow_down(self, url: str, seconds: float) -> None:
        self._next_at[host_of(url)] = time.monotonic() + seconds
        self._delay = max(self._delay * 1.5, 0.1)

    async def get(self, url: str, *, insist: bool = False) -> Reply:
        await self.take_turn(url)
        request = Request(url, timeout=20, max_bytes=50 * 2**20)
        return await fetch_file(self._call, request, insist=insist)
