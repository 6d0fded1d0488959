"""Read scanned pages one by one, within limits, and say which were read and which were not."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import groupby

import anyio

from outrider import Document, Host, OutriderError, Reply, Setting

from .progress import report_progress

OCR_MAX_PAGES = Setting("OCR_MAX_PAGES", 10, "The most scanned pages of one document to read.")
OCR_TIMEOUT = Setting(
    "OCR_TIMEOUT", 45.0, "Seconds of OCR for one document, within the tool's deadline."
)

FROM_OCR = "The text is from OCR, and may have wrong letters and digits."
INSTALL_OCR = (
    "To read scans and images, install the OCR plugin: in Outrider's source folder, run "
    '`uv sync --extra ocr`, `uv tool install ".[ocr]"` or `pip install ".[ocr]"`.'
)
USE_FETCH = "This call had too little time for OCR; `fetch` reads scans and images."

# Search, research and agent give a page less than this, and would lose the whole document to OCR.
_MIN_CALLER_SECONDS = 35.0
_REPLY_SECONDS = 5.0
_PNG = Reply("", headers={"content-type": "image/png"}, body=b"\x89PNG\r\n\x1a\n")

_is_reading = ContextVar("is_reading", default=False)


@dataclass(frozen=True)
class Scans:
    texts: dict[int, str] = field(default_factory=dict)
    """Markdown by page number."""
    warnings: list[str] = field(default_factory=list)
    """Which pages are from OCR, and which are missing and why."""
    hint: str = ""
    """For the error, when no page of the document has text."""


def _seconds_left() -> float:
    return anyio.current_effective_deadline() - anyio.current_time()


def ocr_obstacle(host: Host) -> str | None:
    """Say why this call cannot have OCR, and what to do; None if it can."""
    if not any(each.accepts(_PNG) and not each.lacks() for each in host.extractors.values()):
        return INSTALL_OCR
    if _seconds_left() < _MIN_CALLER_SECONDS and not _is_reading.get():
        return USE_FETCH
    return None


def can_be_completed(host: Host, warnings: Sequence[str]) -> bool:
    """Say whether a stored copy went without the OCR that this call can have."""
    was_skipped = any(warning.endswith((INSTALL_OCR, USE_FETCH)) for warning in warnings)
    return was_skipped and ocr_obstacle(host) is None


def _pages(numbers: Sequence[int]) -> str:
    """Write [1, 3, 4, 5] as "Pages 1, 3–5"."""
    ranges = []
    for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in pairs)
        ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
    return f"{'Page' if len(numbers) == 1 else 'Pages'} {', '.join(ranges)}"


def _missing(numbers: Sequence[int], total: int, why: str) -> str:
    state = "is a scan, and is" if len(numbers) == 1 else "are scans, and are"
    return f"{_pages(numbers)} of {total} {state} missing. {why}"


async def read_scanned_pages(
    host: Host, numbers: Sequence[int], total: int, read: Callable[[int], Awaitable[Document]]
) -> Scans:
    """Call `read` for each of `numbers`, in a document of `total` pages, until a limit is met."""
    if not numbers:
        return Scans()
    if obstacle := ocr_obstacle(host):
        return Scans({}, [_missing(numbers, total, obstacle)], obstacle)
    wanted = numbers[: host.settings[OCR_MAX_PAGES]]
    seconds = min(host.settings[OCR_TIMEOUT], _seconds_left() - _REPLY_SECONDS)
    texts: dict[int, str] = {}
    remarks: dict[str, list[int]] = defaultdict(list)
    done = 0
    before = _is_reading.set(True)
    try:
        with anyio.move_on_after(seconds):
            for number in wanted:
                await report_progress(done, len(wanted), f"Reading page {number} by OCR")
                try:
                    document = await read(number)
                    texts[number], sentences = document.markdown, document.warnings
                except OutriderError as error:
                    sentences = [error.message]
                for sentence in sentences:
                    remarks[sentence].append(number)
                done += 1
    finally:
        _is_reading.reset(before)
    warnings = [f"{_pages(pages)} of {total}: {sentence}" for sentence, pages in remarks.items()]
    if done < len(numbers):
        limit = OCR_TIMEOUT if done < len(wanted) else OCR_MAX_PAGES
        value = round(seconds) if done < len(wanted) else len(wanted)
        why = f"OCR stopped at OUTRIDER_{limit.name} ({value}); raise it and use force_refresh."
        warnings.append(_missing(numbers[done:], total, why))
    return Scans(texts, warnings, " ".join(warnings))
