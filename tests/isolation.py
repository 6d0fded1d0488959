"""Run a program in a network namespace that has only loopback."""

import os
import shutil

import pytest

from support import run

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]
PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])


def require_isolation(*programs):
    for program in ("unshare", "ip", *programs):
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not installed")
    trial = run({"PATH": PATH}, "true", program=ISOLATED)
    if trial.returncode:
        pytest.skip(f"no network namespace can be made: {trial.stderr}")
