"""Jobs in the store. One record holds a job and its undelivered changes, so both change together.

It holds hashes and no page text, so that `clear` leaves none behind.
"""

import time
from collections.abc import Callable

from outrider import Host, Json, split_credentials

KIND = "watch"
INLINE = "inline"
_SHOWN = (
    "id url interval_seconds selector created_at last_check_at last_content_hash last_error "
    "delivery_error last_change"
).split()


def now_ms() -> int:
    return round(1000 * time.time())


async def change(host: Host, job: Json, edit: Callable[[Json], Json | None]) -> Json | None:
    """Merge in what `edit` returns for the stored job. Return the job, or None if nothing was done."""
    done = False

    def apply(stored: Json | None) -> Json | None:
        nonlocal done
        fields = edit(stored) if stored else None
        done = fields is not None
        return stored and stored | (fields or {})

    changed = await host.store.records.update(job["owner"], KIND, job["id"], apply)
    return changed if done else None


def shown(job: Json) -> Json:
    status = "paused" if job["paused"] else "errored" if job.get("last_error") else "active"
    return {name: job[name] for name in _SHOWN if job.get(name)} | {
        "status": status,
        "notification": split_credentials(job["notification"])[0],
        "staleness_seconds": 0 if job["paused"] else max(round(time.time() - job["next_at"]), 0),
        "undelivered": len(job["outbox"]),
    }
