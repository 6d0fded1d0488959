"""Do what is due of a job: its check, and its webhook."""

import time

from outrider import Host, Record

from . import jobs
from .channel import call_for
from .check import check
from .jobs import Job
from .lease import releasing_pins
from .webhooks import deliver


async def _work(host: Host, job: Job) -> None:
    call = await call_for(host, job)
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
