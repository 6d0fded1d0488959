"""`python -m` this with a model's source and a folder, to put the int8 model there.

The cause of a failure goes to stdout, and is noted for other processes.
"""

import logging
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import truststore

from .download import Hub
from .files import ModelFiles, gather
from .state import InstallState


def _files(source: str, state: InstallState) -> ModelFiles:
    if not Path(source).is_dir():
        return gather(Hub(source, state.work, state.note_progress).get)

    def local(name: str) -> Path | None:
        file = Path(source, name)
        return file if file.is_file() else None

    return gather(local)


def install(source: str, state: InstallState) -> None:
    built = state.work / "built"
    state.work.mkdir(exist_ok=True)
    state.clear_notes()
    try:
        files = _files(source, state)
    except LookupError:
        # No later attempt could use what has arrived.
        shutil.rmtree(state.work)
        raise
    # Late, so that the download does not wait for onnxruntime's import.
    from .build import build

    built.mkdir(exist_ok=True)
    build(files, built)
    built.rename(state.folder)


def main(source: str, state: InstallState) -> int:
    with ExitStack() as stack:
        try:
            # It is held until a failure is noted, or another process would start over at once.
            stack.enter_context(state.lock())
            # Another process may have done it while this one waited for the lock.
            if not state.folder.is_dir():
                install(source, state)
            shutil.rmtree(state.work, ignore_errors=True)
        except Exception as failure:
            cause = (str(failure).strip() or type(failure).__name__).splitlines()[0]
            print(cause)
            with suppress(OSError):
                state.note_failure(cause)
            return 1
    return 0


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    truststore.inject_into_ssl()
    sys.exit(main(sys.argv[1], InstallState(Path(sys.argv[2]))))
