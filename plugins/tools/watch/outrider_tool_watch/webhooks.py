"""Deliver a job's changes in order, signed, and until the receiver takes them."""

import hmac
import os
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from outrider import Call, Host, OutriderError, Request, compact

from . import WEBHOOK_SECRET, jobs
from .check import with_diff
from .jobs import Job
from .outbox import Change

_SECONDS = 10
_FIRST_RETRY, _LAST_RETRY = 5, 3600


def secret_file(host: Host) -> Path:
    """Return the file with the default secret, made if need be."""
    path = host.settings.data_dir / "webhook.secret"
    with (
        suppress(FileExistsError),
        open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
    ):
        file.write(secrets.token_hex(32))
    return path


async def _post(call: Call, job: Job, change: Change) -> str | None:
    """Return why it failed."""
    host, now = call.host, str(int(time.time()))
    body = compact({"job_id": job.id} | await with_diff(call, job, change)).encode()
    secret = job.secret or host.settings[WEBHOOK_SECRET] or secret_file(host).read_text().strip()
    headers = {
        "Content-Type": "application/json",
        "X-Outrider-Delivery": f"{job.id}-{change.detected_at}",
        "X-Outrider-Timestamp": now,
        "X-Outrider-Signature": "sha256="
        + hmac.digest(secret.encode(), f"{now}.".encode() + body, "sha256").hex(),
    }
    request = Request(
        job.notification, {}, headers, "POST", body, timeout=_SECONDS, follow_redirects=False
    )
    try:
        status = (await host.http.send(request)).status
    except OutriderError as error:
        return error.message
    return None if 200 <= status < 300 else f"The webhook answered HTTP {status}."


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
