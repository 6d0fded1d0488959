"""Built wheels, in fresh environments."""

import json
import os
import shutil
import subprocess

import pytest

from outrider.testing import Answer, article
from support import ROOT, run, serving

UV = os.environ.get("UV") or shutil.which("uv")
SMALL = ["kernel", "transport-cli", "tool-fetch", "fetcher-http", "extractor-html", "store-sqlite"]
pytestmark = pytest.mark.skipif(not UV, reason="uv is not installed")


def uv(*argv):
    subprocess.run([UV, "--quiet", *map(str, argv)], cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    uv("build", "--all-packages", "--wheel", "--out-dir", folder)
    uv("build", "--wheel", "plugin-template", "--out-dir", folder)
    return folder


def install(folder, wheels, names):
    """Install members from their wheels, and return the folder of the environment's programs."""
    pins = folder.with_suffix(".txt")
    members = {wheel.name.partition("-")[0]: wheel for wheel in wheels.glob("outrider_*.whl")}
    pins.write_text("".join(f"{name} @ {wheel.as_uri()}\n" for name, wheel in members.items()))
    uv("venv", folder)
    wanted = [f"outrider-{name}" for name in names]
    uv("pip", "install", "--no-config", "--python", folder, "--constraint", pins, *wanted)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def test_a_small_install_fetches_without_the_heavy_libraries(tmp_path, wheels, env, web):
    programs = install(tmp_path / "small", wheels, SMALL)
    url = web.add("/a", article("Weirs", "A weir raises the river."))
    assert "A weir raises" in run(env, "fetch", url, program=[programs / "outrider"]).stdout
    assert run(env, "search", "weirs", program=[programs / "outrider"]).returncode == 2
    for module in ("lancedb", "onnxruntime", "mcp", "playwright"):
        assert run(env, "-c", f"import {module}", program=[programs / "python"]).returncode


def test_the_template_joins_a_search_beside_a_broken_plugin(tmp_path, wheels, env, web):
    programs = install(tmp_path / "books", wheels, [*SMALL, "tool-search", "engine-books"])
    site = next((tmp_path / "books").rglob("site-packages"))
    (site / "broken.py").write_text("raise RuntimeError('no luck')")
    (site / "broken-1.dist-info").mkdir()
    (site / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (site / "broken-1.dist-info" / "entry_points.txt").write_text("[outrider]\nbroken = broken\n")
    web.add(
        "/search.json", Answer.json({"docs": [{"key": "/works/OL1W", "title": "River gauges"}]})
    )
    env |= {"OUTRIDER_BOOKS_URL": web.origin, "OUTRIDER_ENGINES": "books"}
    program = [programs / "outrider"]
    found = run(env, "search", "river gauges", "--max-fetches=0", "--json", program=program)
    assert json.loads(found.stdout)["results"][0]["url"] == "https://openlibrary.org/works/OL1W"
    listed = json.loads(run(env, "plugins", "--json", program=program).stdout)
    assert listed["problems"] == [{"plugin": "broken", "error": "RuntimeError: no luck"}]


@pytest.mark.parametrize(
    ("transport", "served"),
    [("rest", {"/v1/tools"}), ("mcp", {"/mcp"}), ("console", {"/", "/v1/tools"})],
)
def test_a_transport_serves_alone(tmp_path, wheels, env, transport, served):
    programs = install(tmp_path / transport, wheels, [f"transport-{transport}", "store-sqlite"])
    with serving(env, program=[programs / "outrider"]) as client:
        assert {
            path for path in ("/", "/v1/tools", "/mcp") if client.get(path).status_code != 404
        } == served
        assert transport != "console" or "<title>Outrider" in client.get("/").text
