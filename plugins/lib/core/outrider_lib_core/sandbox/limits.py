"""What a job may use, and the errors for one that gets no result."""

from dataclasses import dataclass
from typing import Literal, Self

from outrider import OutriderError

MB = 2**20
Cause = Literal["time", "memory", "crash"]


@dataclass(frozen=True)
class Limits:
    seconds: float = 5.0
    """From the function's start: waiting for a worker and importing do not count."""
    memory: int = 256 * MB
    """Bytes by which the worker's resident memory may grow."""
    idle_memory: int = 300 * MB
    """A worker that is left larger is not kept. Raise it for a job that keeps a model loaded."""

    @classmethod
    def for_input(cls, size: int) -> Self:
        """Return the limits for parsing `size` bytes."""
        return cls(cls.seconds + round(10 * size / MB), cls.memory + 150 * size)


class LimitError(OutriderError):
    """The job passed a limit, or its worker crashed."""

    def __init__(self, cause: Cause, limits: Limits) -> None:
        problems = {
            "time": f"took over {limits.seconds:g} s",
            "memory": f"needed over {limits.memory // MB} MB of memory",
            "crash": "crashed its process",
        }
        self.cause = cause
        self.problem = problems[cause]
        """Words to follow a subject, in a message of the caller's own."""
        message = f"Reading the input {self.problem}."
        super().__init__("too_complex", message, "Look for another copy.", status=422)


class BusyError(OutriderError):
    """No worker came free within the job's `patience`."""

    def __init__(self) -> None:
        super().__init__("busy", "Every worker is in use.", "Try again later.", status=503)
