"""Jobs in the store. One record holds a job and its undelivered changes, so both change together."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace

from outrider import Host, Json, OutriderError, split_credentials

from .outbox import Change

KIND = "watch"
INLINE = "inline"
TIMELINE_CHANGES = 50


@dataclass(frozen=True)
class Problem:
    name: str
    message: str


@dataclass(frozen=True)
class Job:
    id: str
    owner: str
    url: str
    interval_seconds: int
    next_at: float
    channel: str = ""
    selector: str | None = None
    notification: str = INLINE
    secret: str | None = None
    paused: bool = False
    created_at: int = 0
    last_check_at: int | None = None
    last_content_hash: str | None = None
    """The baseline, with which the next check compares."""
    last_error: str | None = None
    last_change: Change | None = None
    timeline: Sequence[Change] = ()
    """The latest changes, newest first, delivered or not. Their snapshots are not pinned."""
    selector_missed: bool = False
    noisy_slots: Sequence[str] = ()
    outbox: Sequence[Change] = ()
    attempts: int = 0
    deliver_at: float = 0.0
    delivery_error: str | None = None

    @classmethod
    def from_json(cls, stored: Json) -> "Job":
        values = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        values["outbox"] = [Change(**change) for change in stored.get("outbox", ())]
        if last := stored.get("last_change"):
            values["last_change"] = Change(**{"changed": True} | last)
            # A job from an older store knows only its last change.
            timeline = [Change(**change) for change in stored.get("timeline", ())]
            values["timeline"] = timeline or [values["last_change"]]
        return cls(**values)

    @property
    def has_webhook(self) -> bool:
        return self.notification != INLINE

    @property
    def is_check_due(self) -> bool:
        return not self.paused and self.next_at <= time.time()

    @property
    def due_at(self) -> float | None:
        times = [] if self.paused else [self.next_at]
        if self.has_webhook and self.outbox:
            times.append(self.deliver_at)
        return min(times, default=None)

    @property
    def hashes(self) -> set[str]:
        """The snapshots that the job needs."""
        needed = [self.last_content_hash]
        for change in self.outbox:
            needed += [change.previous_hash, change.current_hash]
        return set(filter(None, needed))

    @property
    def problem(self) -> Problem | None:
        if self.last_error:
            return Problem("check_failed", self.last_error)
        if self.delivery_error:
            return Problem("webhook_failed", f"A change was not delivered. {self.delivery_error}")
        return None

    def to_reply(self, channel_problem: Problem | None) -> Json:
        problem = channel_problem or self.problem
        status = "errored" if problem else "active"
        reply: Json = {
            "id": self.id,
            "url": self.url,
            "interval_seconds": self.interval_seconds,
            "selector": self.selector,
            "created_at": self.created_at,
            "last_check_at": self.last_check_at,
            "last_content_hash": self.last_content_hash,
            "problem": problem and problem.name,
            "last_error": problem and problem.message,
            "delivery_error": self.delivery_error,
            "status": "paused" if self.paused else status,
            "channel": self.channel or None,
            "notification": split_credentials(self.notification)[0],
            "staleness_seconds": 0 if self.paused else max(round(time.time() - self.next_at), 0),
            "undelivered": len(self.outbox),
        }
        if self.last_content_hash is None:
            reply["baseline_pending"] = True
        if last := self.last_change:
            reply["last_change"] = {
                "previous_hash": last.previous_hash,
                "current_hash": last.current_hash,
                "detected_at": last.detected_at,
            }
        return {name: value for name, value in reply.items() if value is not None}


def listing(listed: Sequence[Json]) -> Json:
    """The counts stay when the budget cuts the list."""
    reply: Json = {"jobs": list(listed), "total": len(listed)}
    if pending := sum("baseline_pending" in job for job in listed):
        reply["baselines_pending"] = pending
    return reply


def now_ms() -> int:
    return round(1000 * time.time())


def not_found() -> OutriderError:
    hint = "The action `list` shows them."
    return OutriderError("not_found", "There is no such job.", hint, status=404)


async def load(host: Host, owner: str, job_id: str) -> Job:
    stored = await host.store.records.get(owner, KIND, job_id)
    if stored is None:
        raise not_found()
    return Job.from_json(stored)


async def update(host: Host, job: Job, edit: Callable[[Job], Job], *, create: bool = False) -> Job:
    """Replace the stored job by what `edit` makes of it. With `create`, store `job` if none is."""

    def apply(stored: Json | None) -> Json | None:
        if stored is None:
            return asdict(job) if create else None
        return asdict(edit(Job.from_json(stored)))

    stored = await host.store.records.update(
        job.owner, KIND, job.id, apply, due_at=lambda value: Job.from_json(value).due_at
    )
    if stored is None:
        raise not_found()
    return Job.from_json(stored)


async def set_paused(host: Host, job: Job, *, paused: bool) -> Job:
    return await update(host, job, lambda stored: replace(stored, paused=paused))
