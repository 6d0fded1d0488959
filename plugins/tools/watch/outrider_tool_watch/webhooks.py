"""Deliver a job's changes in order, signed, and until the receiver takes them."""

import hmac
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from outrider import Call, Host, Json, OutriderError, Request, compact

from . import WEBHOOK_SECRET, jobs
from .check import with_diff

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


async def _post(call: Call, job: Json, change: Json) -> str | None:
    """Return why it failed."""
    host, now = call.host, str(int(time.time()))
    body = compact({"job_id": job["id"]} | await with_diff(call, job, change)).encode()
    secret = (
        job.get("secret") or host.settings[WEBHOOK_SECRET] or secret_file(host).read_text().strip()
    )
    headers = {
        "Content-Type": "application/json",
        "X-Outrider-Delivery": f"{job['id']}-{change['detected_at']}",
        "X-Outrider-Timestamp": now,
        "X-Outrider-Signature": "sha256="
        + hmac.digest(secret.encode(), f"{now}.".encode() + body, "sha256").hex(),
    }
    request = Request(
        job["notification"], {}, headers, "POST", body, timeout=_SECONDS, follow_redirects=False
    )
    try:
        status = (await host.http.send(request)).status
    except OutriderError as error:
        return error.message
    return None if 200 <= status < 300 else f"The webhook answered HTTP {status}."


def _claim(stored: Json) -> Json | None:
    """While one process delivers, the others wait; if it dies, they take over."""
    is_due = stored["outbox"] and stored.get("deliver_at", 0) <= time.time()
    return {"deliver_at": time.time() + 1.5 * _SECONDS} if is_due else None


async def deliver(call: Call, job: Json) -> None:
    while claimed := await jobs.change(call.host, job, _claim):
        change = claimed["outbox"][0]
        failure = await _post(call, claimed, change)

        def settle(stored: Json, change: Json = change, failure: str | None = failure) -> Json:
            attempts = stored.get("attempts", 0)
            if failure:
                wait = min(_FIRST_RETRY * 2 ** min(attempts, 12), _LAST_RETRY)
                return {
                    "attempts": attempts + 1,
                    "deliver_at": time.time() + wait,
                    "delivery_error": failure,
                }
            outbox = [other for other in stored["outbox"] if other != change]
            return {"outbox": outbox, "attempts": 0, "deliver_at": 0, "delivery_error": None}

        await jobs.change(call.host, job, settle)
