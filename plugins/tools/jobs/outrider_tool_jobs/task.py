"""Do what is due of a job: run it, send its webhook, or remove it."""

import time
from dataclasses import replace

from outrider import Call, Host, OutriderError, Record
from outrider_lib_core.webhooks import send_webhook

from . import KIND, arguments, results, state
from .attempt import Attempt
from .state import State

_FIRST_RETRY, _LAST_RETRY = 5, 3600
_MAX_DELIVERIES = 20


async def run_due(host: Host, record: Record) -> None:
    job: State | None = State.from_json(record.value)
    if job and not job.has_ended:
        job = await Attempt(host, job).run()
    if job and job.follow_up_at is not None:
        job = await _follow_up(host, job)
    if job and job.has_expired:
        await _remove(host, job)


async def _follow_up(host: Host, job: State) -> State | None:
    await arguments.erase_secrets(host, job)
    if job.webhook == "pending":
        job = await _deliver(host, job)
        await arguments.erase_secrets(host, job)
    if job.webhook != "pending":
        job = replace(job, follow_up_at=None)
    return await state.update(host, job, lambda stored: job)


async def _deliver(host: Host, job: State) -> State:
    secrets = await arguments.read_secrets(host, job)
    if secrets is None or secrets.webhook is None:
        gone = "The webhook's address is gone: an export does not hold it."
        return replace(job, webhook="failed", webhook_error=gone)
    failure = await _send(host, job, secrets.webhook, secrets.webhook_secret)
    if failure is None:
        return replace(job, webhook="delivered", webhook_error=None)
    wait = min(_FIRST_RETRY * 2**job.deliveries, _LAST_RETRY)
    return replace(
        job,
        webhook="pending" if job.deliveries + 1 < _MAX_DELIVERIES else "failed",
        webhook_error=failure,
        deliveries=job.deliveries + 1,
        follow_up_at=time.time() + wait,
    )


async def _send(host: Host, job: State, url: str, secret: str | None) -> str | None:
    """Return why it failed."""
    body = replace(job, webhook=None, webhook_error=None).to_reply()
    try:
        async with host.supervised(Call(host, job.owner, job.channel)):
            return await send_webhook(host, url, body, job.id, secret)
    except OutriderError as error:
        return error.message


async def _remove(host: Host, job: State) -> None:
    await results.erase(host, job)
    await arguments.erase_secrets(host, replace(job, webhook=None))
    await arguments.erase_public(host, job)
    await host.store.records.delete(job.owner, KIND, job.id)
