"""The two models as the host sees them: getting ready, and answering off the event loop."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from outrider import Embedder, Host, OutriderError, Ranker

if TYPE_CHECKING:
    from .runtime import Runtime

# A command that ends after one call has no later moment to use the model, so it waits a while.
_ONE_SHOT_WAIT = 40.0
_RETRY_AFTER = 600.0
_REMEDY = "Run `outrider warmup --models` when online."


class _Model:
    name = "onnx"

    def __init__(self, host: Host, source: str) -> None:
        self._host = host
        local = Path(source).expanduser()
        self._source = str(local.absolute()) if local.is_dir() else source
        # A folder's model can be replaced in place, which must not go unnoticed.
        files = sorted(local.rglob("*")) if local.is_dir() else []
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        digest = hashlib.sha256(repr((self._source, stamps)).encode()).hexdigest()[:12]
        self.identity = f"{local.name}-{digest}"
        self._folder = host.settings.cache_dir / "models" / self.identity
        self._failure = self._folder.with_name(f"{self.identity}.failed")
        self._runtime: Runtime | None = None
        self._attempt: anyio.Event | None = None
        self._turn = anyio.Lock()

    def lacks(self) -> str | None:
        ready = self._folder.is_dir()
        return None if ready else f"the model {self._source} is not downloaded. {_REMEDY}"

    async def install(self, *, quiet: bool = False) -> None:
        if not self.lacks():
            return
        # Another process does it: building takes memory that this one would never get back.
        command = [
            sys.executable,
            "-P",
            "-m",
            f"{__package__}.install",
            self._source,
            str(self._folder),
        ]
        stderr = subprocess.DEVNULL if quiet and not os.isatty(2) else None
        done = await anyio.run_process(
            command, stdin=subprocess.DEVNULL, stderr=stderr, check=False
        )
        if done.returncode:
            cause = done.stdout.decode(errors="replace").strip() or "the installer stopped"
            message = f"The model {self._source} could not be installed: {cause}"
            hint = (
                "Check that huggingface.co can be reached, or name a folder that holds the model."
            )
            raise OutriderError("model_unavailable", message, hint, status=503)

    async def load(self) -> str | None:
        if self._runtime is not None:
            return None
        if self.lacks() and not self._failed_lately():
            if self._attempt is None:
                self._attempt = anyio.Event()
                self._host.spawn(self._install_quietly)
            with anyio.move_on_after(0 if self._host.resident else _ONE_SHOT_WAIT):
                await self._attempt.wait()
                return self.lacks() or await self._open()
            if not self._host.resident:
                self._note_failure()
        return self.lacks() or await self._open()

    def _failed_lately(self) -> bool:
        return self._failure.exists() and time.time() - self._failure.stat().st_mtime < _RETRY_AFTER

    def _note_failure(self) -> None:
        try:
            self._failure.parent.mkdir(parents=True, exist_ok=True)
            self._failure.touch()
        except OSError as error:
            self._host.log("warning", "the cache folder cannot be written", error=str(error))

    async def _install_quietly(self) -> None:
        try:
            await self.install(quiet=True)
        except OutriderError as error:
            self._host.log("info", "model unavailable", error=error.message)
            self._note_failure()
        finally:
            attempt, self._attempt = self._attempt, None
            if attempt:
                attempt.set()

    async def _open(self) -> str | None:
        async with self._turn:
            try:
                self._runtime = self._runtime or await anyio.to_thread.run_sync(
                    _run, self._folder, abandon_on_cancel=True
                )
            except Exception as error:
                return (
                    f"the model cannot be loaded ({type(error).__name__}). Delete {self._folder}."
                )
        return None

    async def _ready(self) -> "Runtime":
        reason = await self.load()
        if self._runtime is None:
            raise OutriderError("model_unavailable", f"No model: {reason}", _REMEDY, status=503)
        return self._runtime


def _run(folder: Path) -> "Runtime":
    from .runtime import Runtime

    return Runtime(folder)


class CrossEncoder(_Model, Ranker):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        runtime = await self._ready()
        async with self._turn:
            return await anyio.to_thread.run_sync(
                runtime.score, query, texts, abandon_on_cancel=True
            )


class SentenceEncoder(_Model, Embedder):
    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        runtime = await self._ready()
        return await anyio.to_thread.run_sync(runtime.embed, texts)
