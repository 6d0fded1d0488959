import pydoc

import anyio
import pytest

import outrider
from outrider import Outrider, OutriderError, Setting, Settings, Tool, hookimpl
from outrider.testing import article
from support import failure, plugin

pytestmark = pytest.mark.anyio


def tool(run, name="probe", **options):
    return plugin(tools=[Tool(name, "test", "A test.", {}, {}, run, **options)])


async def test_a_deadline_ends_a_call(make_host):
    async with make_host({"p": tool(lambda *_: anyio.sleep_forever(), deadline=0.01)}) as host:
        assert (await failure(host.call("probe", {}))).status == 504


async def test_a_crash_is_an_error_without_its_details(make_host):
    async def crash(call, arguments):
        raise KeyError("secret")

    async with make_host({"p": tool(crash)}) as host:
        error = await failure(host.call("probe", {}))
    assert error.reason == "internal_error"
    assert "secret" not in str(error.to_json())


async def test_clashes_and_failing_hooks_are_reported(make_host):
    class Broken:
        @hookimpl
        def tools(self):
            raise RuntimeError("no luck")

    async with make_host({"a": tool(None), "b": tool(None), "c": Broken()}) as host:
        assert {"probe", "fetch"} <= set(host.tools)
        assert [problem.plugin for problem in host.plugins.problems] == ["b", "c"]


async def test_python_api(tmp_path, web):
    url = web.add("/a", article("Weirs", "A weir raises the river."))
    settings = {"allow_private": web.origin, "embedder": "none"}
    async with Outrider(data_dir=tmp_path, **settings) as client:
        assert (await client.fetch(url))["title"] == "Weirs"
        assert (await failure(client.fetch(url, mode="x"))).reason == "invalid_input"


def test_the_environment_wins_over_the_file(tmp_path):
    (tmp_path / "config.toml").write_text('\ufeffa = 1\r\nb = 2\r\nlist = ["x", "y"]', "utf-8")
    settings = Settings({"data_dir": tmp_path}, {"OUTRIDER_A": "3", "OUTRIDER_BAD": "many"})
    assert [settings[Setting(name, 0, "")] for name in "ABC"] == [3, 2, 0]
    assert settings[Setting("LIST", (), "")] == ("x", "y")
    with pytest.raises(OutriderError, match="BAD must be a whole number"):
        settings[Setting("BAD", 0, "")]


def test_the_public_names_exist():
    assert all(hasattr(outrider, name) for name in outrider.__all__)


def test_help_shows_no_variable_of_the_environment(monkeypatch):
    monkeypatch.setenv("OUTRIDER_API_TOKEN", "canary")
    assert "canary" not in pydoc.render_doc(Settings)


def test_a_misspelt_hook_of_a_given_plugin_is_an_error(make_host):
    with pytest.raises(LookupError, match="fetch_tier"):
        make_host({"mine": plugin(fetch_tier=[])})
