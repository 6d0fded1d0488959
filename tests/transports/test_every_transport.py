"""The same calls, and the same failures, through each way in."""

import json
import subprocess
import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters

from outrider.testing import Web
from support import PARTIAL, PROGRAM, closed_port, publish_manual, run, serving


@pytest.fixture
def failures(env, web):
    """Arguments of `fetch`, with the reason, HTTP status and exit code that each must give."""
    dead = f"http://127.0.0.1:{closed_port()}"
    env["OUTRIDER_ALLOW_PRIVATE"] += f",{dead}"
    with Web() as private:
        yield [
            ({"url": web.origin, "mode": "turbo"}, "invalid_input", 400, 2),
            ({"url": dead}, "fetch_failed", 502, 1),
            ({"url": f"{web.origin}/missing"}, "http_404", 502, 1),
            ({"url": private.origin}, "ssrf_private_target", 400, 3),
        ]
    assert private.seen == []


def test_cli(env, web, failures):
    publish_manual(web)
    readable = run(env, "search", "partial", "index", "predicate")
    assert PARTIAL in readable.stdout
    assert "Asking" in readable.stderr
    assert json.loads(run(env, "search", "partial index", "--json").stdout)["evidence"]
    for arguments, reason, _, code in failures:
        flags = [f"--{name}={value}" for name, value in arguments.items()]
        plain, as_json = run(env, "fetch", *flags), run(env, "fetch", *flags, "--json")
        assert (plain.returncode, as_json.returncode, plain.stdout) == (code, code, "")
        assert reason in plain.stderr
        assert "Traceback" not in plain.stderr
        assert json.loads(as_json.stdout)["error_reason"] == reason
    assert "--max-results" in run(env, "search", "x", "--max-result", "2").stderr


def test_rest(env, web, failures):
    publish_manual(web)
    with serving(env) as client:
        assert client.post("/v1/search", json={"query": "partial index"}).json()["evidence"]
        for arguments, reason, status, _ in failures:
            response = client.post("/v1/fetch", json=arguments)
            assert (response.status_code, response.json()["error_reason"]) == (status, reason)
            assert response.json()["hint"]
        assert client.post("/v1/fetch", content="{").json()["error_reason"] == "invalid_json"
        assert client.post("/v1/fech", json={}).json()["hint"] == "Did you mean 'fetch'?"
        assert client.get("/v1/fetch").status_code == 405
        assert client.get("/health").json()["status"] == "healthy"
        for tool in client.get("/v1/tools").json():
            assert tool["endpoint"] in client.get("/openapi.json").json()["paths"]
        for header in ({"Host": "evil.test"}, {"Origin": "http://evil.test"}, {"Origin": "null"}):
            assert client.get("/v1/tools", headers=header).status_code == 403
    assert client.process.returncode == 0


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_mcp(env, web, failures, mode):
    publish_manual(web)
    server = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=env)
    async with Client(server, mode=mode) as client:
        schemas = json.dumps([tool.input_schema for tool in (await client.list_tools()).tools])
        assert not any(word in schemas for word in ("$ref", "anyOf", "oneOf", "allOf"))
        result = await client.call_tool(
            "search", {"query": '["partial index"]', "max_results": "2"}
        )
        assert PARTIAL in result.content[0].text
        assert result.structured_content == json.loads(result.content[0].text)
        for arguments, reason, _, _ in failures:
            result = await client.call_tool("fetch", arguments)
            assert (result.is_error, result.structured_content["error_reason"]) == (True, reason)


def test_mcp_ends_with_its_input(env):
    done = run(env, "mcp", input="")
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="a process keeps its parent's id there")
def test_mcp_ends_with_its_host_while_the_input_stays_open(env):
    start = f"import subprocess; p = subprocess.Popen({[*PROGRAM, 'mcp']}); p.wait()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", start], env=env, text=True, **pipes) as host:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=host.stdin, flush=True)
        assert json.loads(host.stdout.readline())["id"] == 1
        host.kill()
        assert host.stdout.read() == ""
