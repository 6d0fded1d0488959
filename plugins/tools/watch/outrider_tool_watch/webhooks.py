"""Deliver a job's changes in order, signed, and until the receiver takes them."""

import time
from dataclasses import replace
from functools import partial

from outrider import Call
from outrider_lib_core.webhooks import send_webhook

from . import jobs
from .check import with_diff
from .jobs import Job
from .outbox import Change

_FIRST_RETRY, _LAST_RETRY = 5, 3600


async def _post(call: Call, job: Job, change: Change) -> str | None:
    """Return why it failed."""
    body = {"job_id": job.id} | await with_diff(call, job, change)
    delivery_id = f"{job.id}-{change.detected_at}"
    return await send_webhook(call.host, job.notification, body, delivery_id, job.secret)


def _delivered(job: Job) -> Job:
    return replace(job, outbox=job.outbox[1:], attempts=0, deliver_at=0, delivery_error=None)


def _failed(failure: str, job: Job) -> Job:
    wait = min(_FIRST_RETRY * 2 ** min(job.attempts, 12), _LAST_RETRY)
    return replace(
        job, attempts=job.attempts + 1, deliver_at=time.time() + wait, delivery_error=failure
    )


async def deliver(call: Call, job: Job) -> Job:
    """Send changes until one is refused. The caller holds the job's lease."""
    while job.outbox:
        if failure := await _post(call, job, job.outbox[0]):
            return await jobs.update(call.host, job, partial(_failed, failure))
        job = await jobs.update(call.host, job, _delivered)
    return job
