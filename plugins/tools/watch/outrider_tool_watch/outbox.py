"""The changes that wait for their reader. They hold hashes and no text, so `clear` leaves none."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from outrider import Json

MAX_CHANGES = 20
_MIN_CHANGES = 2
# The share of its owner's quota that one job's undelivered changes may pin.
_QUOTA_SHARE = 0.1


@dataclass(frozen=True)
class Change:
    """What a check saw: a change, none, or an error."""

    changed: bool
    previous_hash: str | None = None
    current_hash: str | None = None
    detected_at: int | None = None
    diff_summary: str | None = None
    merged: int | None = None
    """How many changes this one stands for, if several."""
    error: str | None = None
    error_reason: str | None = None

    def to_json(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value is not None}


def capacity(quota: float, page_bytes: int) -> int:
    """Return how many changes of such a page may wait. Each pins up to two snapshots."""
    fitting = quota * _QUOTA_SHARE / (2 * page_bytes + 1)
    return int(max(min(fitting, MAX_CHANGES), _MIN_CHANGES))


def bounded(changes: Sequence[Change], limit: int = MAX_CHANGES) -> list[Change]:
    """Merge the oldest changes into one that spans them."""
    if len(changes) <= limit:
        return list(changes)
    split = len(changes) - limit + 1
    oldest, rest = changes[:split], changes[split:]
    real = [change for change in oldest if change.changed]
    if len(real) < 2:
        return [(real or oldest)[-1], *rest]
    count = sum(change.merged or 1 for change in real)
    summary = f"{count} changes were merged, as they waited too long; the diff spans them all."
    span = replace(
        real[-1], previous_hash=real[0].previous_hash, merged=count, diff_summary=summary
    )
    return [span, *rest]
