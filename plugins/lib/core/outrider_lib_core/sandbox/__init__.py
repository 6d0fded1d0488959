"""Run work on untrusted input in a process that can be killed. Start at `run`.

It limits time and memory. It does not confine a worker, which has the user's rights.
"""

from .limits import MB, BusyError, LimitError, Limits
from .pool import run, working_for

__all__ = ["MB", "BusyError", "LimitError", "Limits", "run", "working_for"]
