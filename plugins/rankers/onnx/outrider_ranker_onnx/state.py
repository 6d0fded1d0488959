"""What the processes that share a cache folder know of one model's installation."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

_RETRY_AFTER = 600.0


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None

    def __str__(self) -> str:
        return f"{self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"


class InstallState:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        """It appears whole or not at all."""
        self.work = folder.with_name(f"{folder.name}.download")
        """Kept between attempts, and removed once the model is installed."""
        self._lock = folder.with_name(f"{folder.name}.lock")
        self._failure = folder.with_name(f"{folder.name}.failed")
        self._progress = self.work / "progress.json"

    def lock(self) -> FileLock:
        """The installer holds it, and it dies with its holder."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self._lock)

    def is_running(self) -> bool:
        try:
            # Another process that only looks, as this one does, holds it for an instant.
            with self.lock().acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def progress(self) -> Progress | None:
        try:
            return Progress(**json.loads(self._progress.read_bytes()))
        except (OSError, ValueError):
            # There is none yet, or it is being rewritten.
            return None

    def note_progress(self, progress: Progress) -> None:
        self._progress.write_text(json.dumps(asdict(progress)), "utf-8")

    def recent_failure(self) -> str | None:
        try:
            is_recent = time.time() - self._failure.stat().st_mtime < _RETRY_AFTER
            return self._failure.read_text("utf-8") if is_recent else None
        except OSError:
            return None

    def note_failure(self, cause: str) -> None:
        self._failure.write_text(cause, "utf-8")

    def clear_notes(self) -> None:
        self._failure.unlink(missing_ok=True)
        self._progress.unlink(missing_ok=True)
