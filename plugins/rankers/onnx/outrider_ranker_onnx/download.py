"""Download a model's files from the Hugging Face hub, resuming where an earlier attempt stopped.

huggingface_hub is not used: it starts from zero in each process, and tells the hub which coding
agent runs it.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import httpx

from .state import Progress

_TIMEOUT = httpx.Timeout(30, connect=10)
_PAUSES = (1, 2, 5, 15, 30)
"""Seconds before each further try. They start again whenever a try got further than any before."""
_REPORT_EVERY = 0.5
# A connection starts slowly, so its first seconds say little about the line.
_MEASURE_AFTER = 3.0


class DownloadError(Exception):
    """Its message is for the user."""


class Hub:
    """One model's files. The proxy comes from the environment."""

    def __init__(self, model: str, folder: Path, report: Callable[[Progress], None]) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
            raise DownloadError("HF_HUB_OFFLINE is set")
        endpoint = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        self._base = f"{endpoint.rstrip('/')}/{quote(model)}/resolve/main"
        self._folder = folder
        self._report = report
        self._has_answered = False
        # Ranges count the bytes as they are sent, so those must be the file's own.
        headers = {"User-Agent": "outrider", "Accept-Encoding": "identity"}
        if token := os.environ.get("HF_TOKEN", "").strip():
            # httpx drops it at a redirect to another origin.
            headers["Authorization"] = f"Bearer {token}"
        self._client = httpx.Client(headers=headers, timeout=_TIMEOUT)

    def get(self, name: str) -> Path | None:
        """Return the downloaded file, or None if the model has none of that name."""
        failures, furthest = 0, self._bytes_held()
        while True:
            try:
                return self._download(f"{self._base}/{name}")
            except httpx.HTTPStatusError as error:
                status = error.response.status_code
                if status == 404:
                    return None
                cause = f"the hub answered {status}"
                is_passing = status in (408, 429) or status >= 500
            except httpx.TransportError as error:
                cause = f"the hub cannot be reached ({str(error) or type(error).__name__})"
                is_passing = True
            if self._bytes_held() > furthest:
                failures, furthest = 0, self._bytes_held()
            # A user who is offline should not sit through the retries.
            if not (is_passing and self._has_answered) or failures == len(_PAUSES):
                raise DownloadError(cause)
            time.sleep(_PAUSES[failures])
            failures += 1

    def _bytes_held(self) -> int:
        return sum(file.stat().st_size for file in self._folder.glob("*.part"))

    def _download(self, url: str) -> Path:
        version = self._version(url)
        # The name holds the version, so that the halves of two versions are never joined.
        whole = self._folder / hashlib.sha256(f"{url} {version}".encode()).hexdigest()[:16]
        if not whole.exists():
            part = whole.with_suffix(".part")
            self._complete(url, part)
            _verify(part, version)
            part.replace(whole)
        return whole

    def _version(self, url: str) -> str:
        """Return the file's ETag. For a large file that is its SHA-256, given with a redirect."""
        response = self._client.head(url)
        for _ in range(self._client.max_redirects):
            if response.next_request is None or "x-linked-etag" in response.headers:
                break
            response = self._client.send(response.next_request)
        if response.is_error:
            response.raise_for_status()
        self._has_answered = True
        etag: str = response.headers.get("x-linked-etag") or response.headers.get("etag", "")
        if not etag:
            raise DownloadError("the answer is not the hub's: the network may want a sign-in")
        return etag.removeprefix("W/").strip('"')

    def _complete(self, url: str, part: Path) -> None:
        start = part.stat().st_size if part.exists() else 0
        headers = {"Range": f"bytes={start}-"} if start else {}
        with self._client.stream("GET", url, headers=headers, follow_redirects=True) as response:
            if start and response.status_code == 416:
                return  # Nothing was left to send.
            response.raise_for_status()
            if response.status_code != 206:
                start = 0
            length = int(response.headers.get("content-length", 0))
            began = reported = time.monotonic()
            with part.open("ab" if start else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    now, received = time.monotonic(), response.num_bytes_downloaded
                    if length and now - reported >= _REPORT_EVERY:
                        reported = now
                        left = _seconds_left(received, length, now - began)
                        self._report(Progress(start + received, start + length, left))


def _seconds_left(received: int, length: int, elapsed: float) -> float | None:
    if elapsed < _MEASURE_AFTER:
        return None
    return (length - received) * elapsed / received


def _verify(part: Path, version: str) -> None:
    if not re.fullmatch(r"[0-9a-f]{64}", version):
        return
    with part.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != version:
        part.unlink()
        raise DownloadError("the download does not match its checksum")
