"""Scheduled checks are outside a channel's rate limit, so the number of its jobs is capped."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from outrider import Call, OutriderError

from . import WATCH_MAX_CHANNEL_JOBS, jobs
from .jobs import Job

_LOCK = "watch-quota"
_LOCK_SECONDS, _RECORD_SECONDS = 30.0, 600.0
_RETRY_SECONDS, _CLEANUP_SECONDS = 0.05, 5.0


def _cap(call: Call) -> int:
    return call.host.settings[WATCH_MAX_CHANNEL_JOBS] if call.channel else 0


async def require_room(call: Call, ids: set[str]) -> None:
    if not (cap := _cap(call)):
        return
    stored = map(Job.from_json, await call.host.store.records.values(call.owner, jobs.KIND))
    held = {job.id for job in stored if job.channel == call.channel}
    new = ids - held
    if new and len(held) + len(new) > cap:
        raise OutriderError(
            "too_many_jobs",
            f"A channel may have {cap} watch jobs. This one has {len(held)}, and asked for "
            f"{len(new)} more. None was created.",
            "Delete some, or have the admin run `outrider config set watch_max_channel_jobs N`.",
            status=409,
        )


@asynccontextmanager
async def reserved(call: Call, ids: set[str]) -> AsyncIterator[None]:
    """Let one call of a channel at a time count its jobs and add to them."""
    if not _cap(call):
        yield
        return
    records, holder = call.host.store.records, secrets.token_hex(8)
    try:
        while True:
            await records.put(call.owner, _LOCK, call.channel, {}, _RECORD_SECONDS)
            if await records.lease(call.owner, _LOCK, call.channel, holder, _LOCK_SECONDS):
                break
            await anyio.sleep(_RETRY_SECONDS)
        await require_room(call, ids)
        yield
    finally:
        with anyio.move_on_after(_CLEANUP_SECONDS, shield=True):
            await records.release(call.owner, _LOCK, call.channel, holder)
