"""The console's modules, checked against their JSDoc types."""

import shutil
from pathlib import Path

from node import node_project

import outrider_transport_console
from support import run

OPTIONS = "--noEmit --allowJs --checkJs --strict --noUnusedLocals --skipLibCheck --target es2023 --module es2022"


def test_the_modules_pass_tsc(env, tmp_path):
    tsc = node_project() / "node_modules/typescript/bin/tsc"
    modules = sorted(Path(outrider_transport_console.__file__).parent.rglob("*.js"))
    assert modules
    done = run(env, tsc, *OPTIONS.split(), *modules, program=[shutil.which("node")], cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
