"""The npm packages of node/package.json, installed once in the user's cache."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import ROOT, run

MANIFEST = ROOT / "tests" / "node" / "package.json"
INSTALL = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]


def node_project():
    """The folder that holds `node_modules`. Link to that from a test's own folder."""
    npm = shutil.which("npm")
    if not (npm and shutil.which("node")):
        pytest.skip("Node.js and npm are not installed")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "outrider-tests"
    project = cache / f"node-{hashlib.sha256(MANIFEST.read_bytes()).hexdigest()[:12]}"
    if project.exists():
        return project
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        draft = Path(scratch) / "project"
        draft.mkdir()
        shutil.copy(MANIFEST, draft)
        done = run(os.environ, *INSTALL, program=[npm], cwd=draft)
        assert done.returncode == 0, done.stderr
        try:
            draft.rename(project)
        except OSError:
            if not project.exists():  # Or else another process was first.
                raise
    return project
