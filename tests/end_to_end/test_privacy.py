"""Nothing of ours, or of a dependency, connects where the user did not ask.

Each session runs in a network namespace that has only loopback, under strace. A name that is looked
up shows as a connection to port 53.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from isolation import ISOLATED, PATH, require_isolation
from support import PARTIAL, ROOT, onnx_of, run

STRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg"]
# Chromium asks the kernel whether IPv6 has a route, by connecting a UDP socket that sends nothing.
ROUTE_PROBE = "2001:4860:4860::8888"
pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module", autouse=True)
def tracing():
    require_isolation("strace")
    trial = run({"PATH": PATH}, "true", program=[*ISOLATED, *STRACE])
    if trial.returncode:
        pytest.skip(f"no tracing in a network namespace: {trial.stderr}")


@pytest.fixture
def traced(tmp_path):
    def trace(session, **settings):
        """Return the session's reply, and its calls that named an address outside."""
        home, log = tmp_path / "home", tmp_path / "trace"
        home.mkdir()
        # Nothing is inherited: libraries keep quiet when they see variables such as CI.
        env = {"PATH": PATH, "HOME": str(home), "PYTHONPATH": str(ROOT / "tests")}
        settings |= {
            "data_dir": tmp_path / "data",
            "engines": "searxng",
            "allow_private": "127.0.0.1,localhost",
        }
        env |= {f"OUTRIDER_{name.upper()}": str(value) for name, value in settings.items()}
        script = Path(__file__).with_name("privacy_session.py")
        command = [*ISOLATED, *STRACE, f"--output={log}", sys.executable, script, session]
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stderr
        calls = [line for line in log.read_text().splitlines() if "sa_family=AF_INET" in line]
        assert calls, "not even the loopback web was traced"
        outside = [
            c for c in calls if "htons(53)" in c or not re.search(r'"(127\.0\.0\.1|::1)"', c)
        ]
        return json.loads(done.stdout), outside

    return trace


def files_at_home(tmp_path):
    return [file for file in (tmp_path / "home").rglob("*") if file.is_file()]


async def test_a_search_from_python_tells_nobody(traced, make_host, models, tmp_path):
    reply, outside = traced("python", cache_dir=make_host().settings.cache_dir)
    assert PARTIAL in reply["evidence"][0]["excerpt"]
    assert "warning" not in reply
    assert outside == []
    assert files_at_home(tmp_path) == []


async def test_the_commands_and_the_installer_tell_nobody(traced, make_host, models, tmp_path):
    host, folders = make_host(**models), {}
    for role, model in {"reranker": host.rankers["onnx"], "embedder": host.embedder}.items():
        folder = folders[role] = tmp_path / role
        shutil.copytree(host.settings.cache_dir / "models" / model.identity, folder)
        (folder / "config.json").write_text("{}")
        (folder / "onnx").mkdir()
        (folder / "onnx" / "model_quantized.onnx").write_bytes(onnx_of(folder))
    reply, outside = traced("command", cache_dir=tmp_path / "cache", **folders)
    assert "Partial indexes" in json.dumps(reply)
    assert "warning" not in reply
    assert outside == []
    assert files_at_home(tmp_path) == []


async def test_chromium_tells_nobody_of_a_page_with_a_form(traced, host):
    if lack := host.fetch_tiers["chromium"].lacks():
        pytest.skip(f"it lacks {lack}")
    reply, outside = traced("browser")
    assert reply["fetch_method"] == "browser"
    assert [call for call in outside if ROUTE_PROBE not in call] == []


def test_no_parser_of_documents_tells_anybody(traced, tmp_path):
    texts, outside = traced("documents", embedder="none", store="sqlite")
    assert all("weirs" in text or "Marlow" in text for text in texts)
    assert outside == []
    assert files_at_home(tmp_path) == []
