"""`outrider worker`: a resident process that only does background work."""

import signal
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

import anyio

from outrider import Command, Host, hookimpl


@contextmanager
def _until_stopped() -> Iterator[Callable[[], Awaitable[object]]]:
    if sys.platform == "win32":
        # Its event loop takes no signal handlers; Ctrl-C cancels the wait.
        yield anyio.sleep_forever
    else:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            yield signals.__anext__


async def _work(host: Host, options: Namespace) -> int:
    limits = {task.name: task.at_once for task in host.tasks.values() if task.at_once > 0}
    # A store that is wrongly set up is an error now, and not a worker that idles.
    waiting = await host.queue.depth(list(limits))
    kinds = [f"{kind} ({most} at once, {waiting[kind]} waiting)" for kind, most in limits.items()]
    work = ", ".join(kinds) or "no tasks"
    with _until_stopped() as wait:
        host.reside()
        print(f"Working on the {host.store.name} store: {work}.", file=sys.stderr)
        await wait()
    # Closing the host cancels the tasks, which give their leases back.
    print("Stopping. Unfinished work stays in the queue.", file=sys.stderr)
    return 0


@hookimpl
def commands(host: Host) -> list[Command]:
    summary = "Run jobs, watch checks and indexing, without a port."
    return [Command("worker", summary, partial(_work, host), priority=71)]
