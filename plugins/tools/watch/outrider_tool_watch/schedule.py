"""Run what is due. Every server does, and the store decides which of them gets each check."""

import math
import time
from dataclasses import replace

import anyio

from outrider import Call, Host, Json, OutriderError

from . import jobs

# Another process may add a job at any time.
_POLL_SECONDS = 20.0
_START_SECONDS = 1.0
_AT_ONCE = 4


def _delivery_due(job: Json) -> float:
    waiting = job["outbox"] and job["notification"] != jobs.INLINE
    return job.get("deliver_at", 0) if waiting else math.inf


def _check_due(job: Json) -> float:
    return math.inf if job["paused"] else float(job["next_at"])


def _claim(stored: Json) -> Json | None:
    now = time.time()
    return {"next_at": now + stored["interval_seconds"]} if _check_due(stored) <= now else None


async def _call_for(host: Host, job: Json) -> Call:
    """A job obeys its channel. One that outlives its channel belongs to the user, if to anyone."""
    try:
        return replace(await host.call_for(job.get("channel", ""), "watch"), owner=job["owner"])
    except OutriderError as error:
        if job["owner"] or error.reason != "not_found":
            raise
        return Call(host)


async def _attend(host: Host, job: Json, places: anyio.Semaphore) -> None:
    from .check import check
    from .webhooks import deliver

    async with places:
        try:
            call = await _call_for(host, job)
            if not call.online:
                return
            if claimed := await jobs.change(host, job, _claim):
                await check(call, claimed)
            if job["notification"] != jobs.INLINE:
                await deliver(call, job)
        except Exception as error:
            level = "info" if isinstance(error, OutriderError) else "error"
            host.log(level, "a watch could not run", job=job["id"], error=type(error).__name__)


async def run_due(host: Host) -> float:
    """Return the seconds until something is next due."""
    places = anyio.Semaphore(_AT_ONCE)
    async with anyio.create_task_group() as group:
        for job in await host.store.records.values(None, jobs.KIND):
            if min(_check_due(job), _delivery_due(job)) <= time.time():
                group.start_soon(_attend, host, job, places)
    waits = (
        min(_check_due(job), _delivery_due(job)) - time.time()
        for job in await host.store.records.values(None, jobs.KIND)
    )
    return min((wait for wait in waits if wait > 0), default=math.inf)


async def keep_watch(host: Host) -> None:
    wait = _START_SECONDS
    while True:
        await anyio.sleep(min(wait, _POLL_SECONDS))
        try:
            wait = await run_due(host)
        except OutriderError as error:
            host.log("info", "watches wait for the store", error=error.message)
            wait = _POLL_SECONDS
