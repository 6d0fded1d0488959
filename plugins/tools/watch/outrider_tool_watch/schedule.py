"""Do what is due of a job: its check, and its webhook."""

import time
from dataclasses import replace

from outrider import Call, Host, OutriderError, Record

from . import jobs
from .check import check
from .jobs import Job
from .lease import releasing_pins
from .webhooks import deliver


async def _call_for(host: Host, job: Job) -> Call:
    """A job obeys its channel. One that outlives its channel belongs to the user, if to anyone."""
    try:
        return replace(await host.call_for(job.channel, "watch"), owner=job.owner)
    except OutriderError as error:
        if job.owner or error.reason != "not_found":
            raise
        return await host.call_for("", "watch")


async def _work(host: Host, job: Job) -> None:
    call = await _call_for(host, job)
    if not call.online:
        raise OutriderError("network_off", "The job's channel may not go out.", status=403)
    async with host.supervised(call):
        if job.is_check_due:
            job = (await check(call, job)).job
        if job.has_webhook and job.deliver_at <= time.time():
            await deliver(call, job)
        # A job from an older store has its due time only in its value.
        await jobs.update(host, job, lambda stored: stored)


async def run_due(host: Host, record: Record) -> None:
    async with releasing_pins(host, record.owner, record.key):
        await _work(host, Job.from_json(record.value))
