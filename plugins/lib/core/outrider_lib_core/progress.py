"""Let an extractor, which knows no call, tell the caller how far slow work has come."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from outrider import Call

_call: ContextVar[Call | None] = ContextVar("call", default=None)


@contextmanager
def reporting_to(call: Call) -> Iterator[None]:
    """Send what `report_progress` is told inside to the caller of `call`."""
    before = _call.set(call)
    try:
        yield
    finally:
        _call.reset(before)


async def report_progress(done: float, total: float | None, message: str) -> None:
    if call := _call.get():
        await call.progress(done, total, message)
