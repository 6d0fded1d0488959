"""Start and follow the process that installs a model.

It is another process because building takes memory that this one would never get back, and
because a download on a slow line has to outlive the command that needed it.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import anyio

from outrider import Host, OutriderError

from .state import InstallState

# A command that ends after one call has no later moment to use the model, so it waits a while.
_ONE_SHOT_WAIT = 40.0
_POLL_EVERY = 0.2
_PRINT_EVERY = 3.0
_STOPPED = "the installer stopped"
if sys.platform == "win32":
    _DETACHED = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _DETACHED = 0


class Installer:
    def __init__(self, host: Host, source: str, folder: Path, warmup: str) -> None:
        self._host = host
        self._source = source
        self._warmup = warmup
        self._state = InstallState(folder)
        self._command = [sys.executable, "-P", "-m", f"{__package__}.install", source, str(folder)]
        self._watcher: threading.Thread | None = None
        self._wait_until: float | None = None

    async def run(self) -> None:
        """Install the model however long it takes, with progress on stderr."""
        environ = self._host.proxies.environ()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._print_progress)
            done = await anyio.run_process(
                self._command, stdin=subprocess.DEVNULL, env=environ, check=False
            )
            tasks.cancel_scope.cancel()
        if done.returncode:
            cause = done.stdout.decode(errors="replace").strip() or _STOPPED
            message = f"The model {self._source} could not be installed: {cause}"
            hint = (
                f"`outrider fetch {os.environ.get('HF_ENDPOINT', 'huggingface.co')}` tells what "
                "mends a certificate or a proxy. Or name a folder that holds the model. "
                "Another try resumes the download."
            )
            raise OutriderError("model_unavailable", message, hint, status=503)

    async def _print_progress(self) -> None:
        while True:
            await anyio.sleep(_PRINT_EVERY)
            if progress := self._state.progress():
                print(f"{self._source}: {progress}", file=sys.stderr)

    async def run_in_background(self) -> str | None:
        """Start the installer, and wait if it will be quick. Return why the model is not there."""
        try:
            if not (self._is_running() or self._state.recent_failure()):
                self._start()
            await self._wait()
            return self._reason()
        except OutriderError as error:
            return self._failed(error.message.rstrip("."))
        except OSError as error:
            return self._failed(str(error))

    def _is_running(self) -> bool:
        return (self._watcher is not None and self._watcher.is_alive()) or self._state.is_running()

    def _start(self) -> None:
        self._state.clear_notes()
        process = subprocess.Popen(
            self._command,
            env=self._host.proxies.environ(),
            # Whoever reads this program's output must not wait for the installer too.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_DETACHED,
        )
        self._watcher = threading.Thread(target=self._watch, args=(process,), daemon=True)
        self._watcher.start()
        event = "installing a model in the background, which goes on if this program ends first"
        self._host.log("warning", event, model=self._source, pid=process.pid)

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        """Note a death that the installer could not, or every call would start another."""
        if process.wait() and not self._state.recent_failure():
            with suppress(OSError):
                self._state.note_failure(_STOPPED)

    async def _wait(self) -> None:
        if self._host.resident:
            return
        # A call asks for its model several times, and they share one wait.
        self._wait_until = self._wait_until or time.monotonic() + _ONE_SHOT_WAIT
        while self._is_running() and not self._state.folder.is_dir():
            progress = self._state.progress()
            needed = progress.seconds_left if progress else None
            if time.monotonic() + (needed or 0) >= self._wait_until:
                return
            await anyio.sleep(_POLL_EVERY)

    def _reason(self) -> str | None:
        is_running = self._is_running()
        if self._state.folder.is_dir():
            return None
        if not is_running:
            return self._failed(self._state.recent_failure() or _STOPPED)
        progress = self._state.progress()
        so_far = f" ({progress})" if progress else ""
        return (
            f"the model {self._source} is downloading in the background{so_far}, "
            "and will be used once it is there."
        )

    def _failed(self, cause: str) -> str:
        remedy = f"Run `{self._warmup}` to try again."
        return f"the model {self._source} could not be installed: {cause}. {remedy}"
