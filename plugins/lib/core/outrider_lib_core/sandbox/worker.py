"""The program that a worker runs.

Jobs come pickled, from the trusted side. Answers go back as JSON, which cannot carry code.
"""

import ctypes
import faulthandler
import gc
import json
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, BinaryIO

from outrider import Json, OutriderError

from .limits import MB, Limits

LENGTH_BYTES = 8
_PR_SET_PDEATHSIG = 1
# The parent enforces the limits. These margins are for when it is stalled or gone.
_SPARE_SECONDS = 2.0
_SPARE_MEMORY = 1024 * MB


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _cap_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard != resource.RLIM_INFINITY:
            size = min(size, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def _encode(answer: Json) -> bytes:
    return json.dumps(answer, ensure_ascii=False).encode(errors="surrogatepass")


def _send(output: BinaryIO, body: bytes) -> None:
    output.write(len(body).to_bytes(LENGTH_BYTES))
    output.write(body)
    output.flush()


def _call(function: Callable[..., Any], arguments: tuple[Any, ...], limits: Limits) -> bytes:
    _cap_memory(limits.memory + _SPARE_MEMORY)
    # This timer is a C thread, so it fires even while the job holds the interpreter's lock.
    faulthandler.dump_traceback_later(limits.seconds + _SPARE_SECONDS, exit=True)
    try:
        return _encode({"result": function(*arguments)})
    except OutriderError as error:
        fields = [error.reason, error.message, error.hint, error.status, error.details]
        return _encode({"error": fields})
    except MemoryError:
        return _encode({"out_of_memory": True})
    finally:
        faulthandler.cancel_dump_traceback_later()


def _do_job(output: BinaryIO) -> None:
    name, limits, pickled = pickle.load(sys.stdin.buffer)
    try:
        function, arguments = resolve_name(name), pickle.loads(pickled)
        _send(output, _encode({"pid": os.getpid()}))
        answer = _call(function, arguments, limits)
    except Exception:
        answer = _encode({"bug": traceback.format_exc()})
    _send(output, answer)


def serve() -> None:
    """Do jobs until standard input closes, which ends this with an EOFError that nobody reads."""
    _die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(30_000, 20, 20)
    # What a library prints must not end up among the answers.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while True:
        _do_job(output)
