"""Hand a job's addresses to the workers in small parts, and collect their reports."""

import math
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial

import anyio

from outrider import Json, OutriderError, Record, each_of, new_version

from . import PART
from .journal import Outcome
from .reader import Reader

KEPT_SECONDS = 3600.0
_MAX_PARTS, _MAX_SIZE = 16, 8
# A part is long enough to be worth a trip through the queue, and short enough to share out evenly.
_PART_SECONDS = 2.0
_NEW_LATENCY_WEIGHT = 0.3
# A part is due at once, also for a worker whose clock is behind.
_CLOCK_SKEW_SECONDS = 3600.0
_POLL_SECONDS, _CHECK_SECONDS, _WITHDRAW_SECONDS = 0.25, 20.0, 5.0


@dataclass(frozen=True)
class Part:
    """Addresses that robots.txt allows, and the rules by which to read them."""

    job_id: str
    since: float
    channel: str
    urls: Sequence[str]
    site: str
    delay: float
    use_auth: bool
    force_refresh: bool
    include_patterns: Sequence[str]
    exclude_patterns: Sequence[str]
    match_path: bool = False


@dataclass(frozen=True)
class Report:
    outcomes: Sequence[Json] = ()
    delay: float = 0.0
    """Longer than the part's if the site asked to slow down."""
    latency: float = 0.0
    """The mean seconds from a page's request to its being stored."""
    failure: Json | None = None
    """The arguments of an `OutriderError` that ends the crawl."""


def report_kind(job_id: str) -> str:
    return f"crawl_report:{job_id}"


@dataclass
class _Pending:
    record: Record
    report: Report | None = None
    reported: anyio.Event = field(default_factory=anyio.Event)


class Parts:
    def __init__(self, reader: Reader) -> None:
        assert reader.call.job
        self._reader, self._job, self._owner = reader, reader.call.job, reader.call.owner
        self._records = reader.call.host.store.records
        self._reports = report_kind(self._job.id)
        self._pending: dict[str, _Pending] = {}
        self._latency = _PART_SECONDS
        self._next_at = 0.0

    @property
    def at_once(self) -> int:
        """More parts than the site's delay lets through would only keep workers waiting."""
        delay = self._reader.politeness.delay
        return min(math.ceil(self._latency / delay) + 1, _MAX_PARTS) if delay else _MAX_PARTS

    @property
    def size(self) -> int:
        seconds_per_page = max(self._latency, self._reader.politeness.delay * self.at_once)
        return min(max(int(_PART_SECONDS / seconds_per_page), 1), _MAX_SIZE)

    async def read(self, urls: list[str]) -> list[Outcome]:
        """Wait until some worker has read them. `collect` must be running."""
        await self._keep_distance()
        reader = self._reader
        part = Part(
            job_id=self._job.id,
            since=self._job.since,
            channel=reader.call.channel,
            urls=urls,
            site=reader.site,
            delay=reader.politeness.delay,
            use_auth=reader.use_auth,
            force_refresh=reader.force_refresh,
            include_patterns=reader.patterns.include,
            exclude_patterns=reader.patterns.exclude,
            match_path=reader.patterns.match_path,
        )
        key = f"{self._job.id}:{secrets.token_hex(8)}"
        due_at = time.time() - _CLOCK_SKEW_SECONDS
        record = Record(self._owner, PART, key, asdict(part), new_version(), due_at)
        pending = self._pending[key] = _Pending(record)
        await self._hand_out(record)
        await pending.reported.wait()
        report = pending.report
        assert report
        if report.failure:
            raise OutriderError(**report.failure)
        reader.politeness.delay = max(reader.politeness.delay, report.delay)
        self._latency += _NEW_LATENCY_WEIGHT * (report.latency - self._latency)
        return [Outcome(**outcome) for outcome in report.outcomes]

    async def _keep_distance(self) -> None:
        """Parts that follow each other in the queue would fill the workers with waits for one site."""
        at = max(self._next_at, anyio.current_time())
        self._next_at = at + min(self._reader.politeness.delay, self._latency)
        await anyio.sleep_until(at)

    async def _hand_out(self, record: Record) -> None:
        await self._records.write(record, 0, KEPT_SECONDS)
        self._reader.call.host.queue.wake()

    async def collect(self) -> None:
        """Pass on the workers' reports, until cancelled."""
        while True:
            old = list(self._pending)
            check_at = time.monotonic() + _CHECK_SECONDS
            while time.monotonic() < check_at:
                await anyio.sleep(_POLL_SECONDS)
                await self._take_reports()
            await self._replace_lost([key for key in old if key in self._pending])

    async def _take_reports(self) -> None:
        for record in (await self._records.scan(self._owner, self._reports)).items:
            await self._records.delete(self._owner, self._reports, record.key)
            if pending := self._pending.pop(record.key, None):
                pending.report = Report(**record.value)
                pending.reported.set()

    async def _replace_lost(self, keys: list[str]) -> None:
        """Parts expire, and clearing the cache erases them."""
        gone = [key for key in keys if not await self._records.read(self._owner, PART, key)]
        # A worker reports before it deletes its part.
        await self._take_reports()
        for key in gone:
            if key in self._pending:
                await self._hand_out(self._pending[key].record)

    async def withdraw_earlier(self) -> None:
        """Delete the parts that a killed run of the job left."""
        records = [each async for each in each_of(partial(self._records.scan, self._owner, PART))]
        for record in records:
            if record.key.startswith(f"{self._job.id}:"):
                await self._records.delete(self._owner, PART, record.key)

    async def withdraw(self) -> None:
        """Delete the parts that are out, which stops whoever works on them."""
        with anyio.move_on_after(_WITHDRAW_SECONDS, shield=True), suppress(OutriderError):
            for key in list(self._pending):
                await self._records.delete(self._owner, PART, key)
            await self._records.forget(self._owner, self._reports)
