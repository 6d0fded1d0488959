"""Two servers behind nginx, each with a data folder of its own, on one PostgreSQL."""

import hmac
import json
import os
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import anyio
import httpx
import pytest
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from isolation import PATH
from outrider.testing import Answer, Web, article, loopback_host
from postgres import Cluster
from support import PARTIAL, PROGRAM, ROOT, closed_port, publish_manual, run, searxng

ADMIN = {"Authorization": "Bearer admin"}
WATCHES = 200
SECRET = "from before the cluster"


@dataclass
class Team:
    front: httpx.Client
    servers: list[httpx.Client]
    envs: list[dict]
    web: Web
    database: Cluster

    def token(self, channel, **fields):
        made = self.front.post("/channels", json={"id": channel, "token": True} | fields)
        return {"Authorization": f"Bearer {made.json()['token']}"}

    def mcp(self, headers, **options):
        url = str(self.front.base_url.join("/mcp"))
        http = create_mcp_http_client(headers)
        return Client(streamable_http_client(url, http_client=http), **options)


def wait_until(holds, seconds=60):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with suppress(httpx.TransportError):
            if holds():
                return
        time.sleep(0.1)
    pytest.fail(f"not within {seconds} s")


@contextmanager
def running(command, port, log, env=None):
    with (
        log.open("w") as errors,
        subprocess.Popen(command, env=env, stderr=errors) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=ADMIN, timeout=60, trust_env=False
        ) as client,
    ):
        try:
            yield client
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()


def nginx_config(folder, front, ports):
    """The documented file, with our ports."""
    text = (ROOT / "docs/examples/nginx.conf").read_text()
    for documented, port in zip((3333, 3341, 3342), (front, *ports), strict=True):
        text = text.replace(f":{documented};", f":{port};")
    (file := folder / "nginx.conf").write_text(text)
    return file


@pytest.fixture(scope="module")
def team(tmp_path_factory, cluster):
    nginx = shutil.which("nginx", path=PATH) or pytest.skip("nginx is not installed")
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "a").mkdir()
    (folder / "a/webhook.secret").write_text(SECRET)
    with ExitStack() as stack:
        web = stack.enter_context(Web())
        web.add("/search", searxng(web))
        settings = {
            "STORE": "postgres",
            "DATABASE_URL": cluster.new_database(),
            "API_TOKEN": "admin",
            "ALLOW_PRIVATE": web.origin,
            "ENGINES": "searxng",
            "SEARXNG_URL": web.origin,
            "CRAWL_DELAY_MS": "0",
        } | dict.fromkeys(("RERANKER", "MULTILINGUAL_RERANKER", "EMBEDDER"), "none")
        common = {name: value for name, value in os.environ.items() if "OUTRIDER" not in name}
        common |= {f"OUTRIDER_{name}": value for name, value in settings.items()}
        envs = [common | {"OUTRIDER_DATA_DIR": str(folder / name)} for name in "ab"]
        port, *ports = (closed_port() for _ in range(3))
        servers = [
            stack.enter_context(
                running([*PROGRAM, "serve", "--port", str(each)], each, folder / f"{each}.log", env)
            )
            for each, env in zip(ports, envs, strict=True)
        ]
        config = nginx_config(folder, port, ports)
        command = [nginx, "-p", folder, "-c", config, "-g", "daemon off; master_process off;"]
        front = stack.enter_context(running(command, port, folder / "nginx.log"))
        for each in (*servers, front):
            wait_until(lambda each=each: each.get("/health/ready").status_code == 200)
        yield Team(front, servers, envs, web, cluster)


def figure(server, series):
    lines = server.get("/metrics").text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(series))


def test_a_page_fetched_on_one_is_found_on_the_other_at_once(team):
    one, other = team.servers
    url = team.web.add("/weir", article("Weirs", "A weir raises the level of a river upstream."))
    assert not one.post("/v1/fetch", json={"url": url}).json()["cached"]
    found = other.post("/v1/cache", json={"query": "weir river level"}).json()
    assert [row["url"] for row in found["results"]] == [url]
    assert other.post("/v1/fetch", json={"url": url}).json()["cached"]
    assert team.web.hits("/weir") == 1


def test_five_calls_a_minute_are_five_in_all(team):
    token, url = team.token("paced"), team.web.add("/lock", article("Locks", "A lock lifts boats."))
    replies = [team.front.post("/v1/fetch", json={"url": url}, headers=token) for _ in range(8)]
    assert [reply.status_code for reply in replies] == [200] * 5 + [429] * 3
    refused = 'outrider_calls_total{outcome="too_many_requests",tool="fetch"}'
    assert sorted(figure(server, refused) for server in team.servers) == [1, 2]


def test_a_revoked_token_fails_on_both(team):
    token = team.token("revoked")
    assert [each.get("/v1/tools", headers=token).status_code for each in team.servers] == [200] * 2
    team.front.patch("/channels/revoked", json={"token": False})
    for path in ("/v1/tools", "/mcp"):
        assert [each.get(path, headers=token).status_code for each in team.servers] == [401] * 2


def test_a_login_stored_on_one_is_used_by_the_other(team):
    url = team.web.add("/inbox", lambda seen: article("Inbox", f"For {seen.headers['cookie']}."))
    cookie = {"name": "sid", "value": "42", "domain": "127.0.0.1", "path": "/"}
    with open(f"{team.envs[0]['OUTRIDER_DATA_DIR']}/login.json", "w") as file:
        json.dump({"cookies": [cookie]}, file)
    asked = {"url": url, "use_auth": True, "force_refresh": True}
    for server in team.servers:
        assert "sid=42" in server.post("/v1/fetch", json=asked).json()["markdown"]
    assert run(team.envs[1], "logout").returncode == 0
    for server in team.servers:
        assert server.post("/v1/fetch", json=asked).json()["error_reason"] == "no_login"


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_an_mcp_client_needs_no_sticky_session(team, mode):
    url, channel, told, steps = publish_manual(team.web), f"mcp-{mode}", anyio.Event(), []
    token = team.token(channel, web_tools_rate_limit=0)
    searches = 'outrider_calls_total{outcome="ok",tool="search"}'
    before = [figure(server, searches) for server in team.servers]

    async def note(message):
        if isinstance(message, types.ToolListChangedNotification):
            told.set()

    async def progress(*step):
        steps.append(step)

    with anyio.fail_after(60):
        async with team.mcp(token, mode=mode, message_handler=note) as client:
            assert "search" in {tool.name for tool in (await client.list_tools()).tools}
            for _ in range(4):
                found = await client.call_tool("search", {"query": "partial index"})
                assert PARTIAL in found.content[0].text
            await client.call_tool("crawl", {"url": url}, progress_callback=progress)
            if mode == "legacy":
                team.front.patch(f"/channels/{channel}", json={"tools": ["kb"]})
                await told.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    team.front.patch(f"/channels/{channel}", json={"tools": ["kb"]})
                    await anext(changes)
            assert "search" not in {tool.name for tool in (await client.list_tools()).tools}
    assert steps
    for server, earlier in zip(team.servers, before, strict=True):
        assert figure(server, searches) > earlier


def test_an_mcp_call_stops_when_its_client_leaves(team):
    started, left = threading.Event(), threading.Event()

    def drip():
        started.set()
        try:
            while not team.web.closed.wait(0.02):
                yield b" "
        finally:
            left.set()

    call = {"name": "fetch", "arguments": {"url": team.web.add("/slow", lambda _: Answer(drip()))}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with team.front.stream("POST", "/mcp", json=message):
        assert started.wait(20)
    assert left.wait(10)


async def make_watches_due(team, folder):
    """As if their interval, a minute at least, had passed."""
    url = team.envs[0]["OUTRIDER_DATABASE_URL"]
    async with loopback_host(folder, store="postgres", database_url=url) as host:
        for watch in await host.store.records.values("", "watch"):
            await host.store.records.update(
                "",
                "watch",
                watch["id"],
                lambda old: old | {"next_at": time.time()},
                due_at=lambda new: new["next_at"],
            )
        host.queue.wake()


@pytest.mark.anyio
async def test_watches_deliver_each_change_once_under_one_secret(team, tmp_path):
    state = {"gate": "closed"}

    def page(seen):
        return article("Gates", f"The gate of the sluice is {state['gate']} to all boats.")

    def listing():
        return team.front.post("/v1/watch", json={"action": "list", "max_tokens_out": 10**5}).json()

    urls = [team.web.add(f"/gate/{number}", page) for number in range(WATCHES)]
    hook = team.web.add("/hook", Answer())
    watches = {"action": "create", "urls": urls, "interval_seconds": 3600, "notification": hook}
    assert team.front.post("/v1/watch", json=watches).json()["total"] == WATCHES
    wait_until(lambda: not listing().get("baselines_pending"))
    state["gate"] = "open"
    await make_watches_due(team, tmp_path)
    wait_until(lambda: team.web.hits("/hook") >= WATCHES)
    wait_until(lambda: not any(job["undelivered"] for job in listing()["jobs"]))
    alerts = [seen for seen in team.web.seen if seen.path == "/hook"]
    assert (
        list(Counter(json.loads(each.body)["job_id"] for each in alerts).values()) == [1] * WATCHES
    )
    for alert in alerts:
        signed = f"{alert.headers['x-outrider-timestamp']}.".encode() + alert.body
        signature = hmac.digest(SECRET.encode(), signed, "sha256").hex()
        assert alert.headers["x-outrider-signature"] == f"sha256={signature}"
    assert run(team.envs[1], "secret").stdout.strip() == SECRET
    reads = 'outrider_cache_requests_total{kind="page"'
    assert min(figure(server, reads) for server in team.servers) > WATCHES / 10


@pytest.mark.anyio
async def test_calls_get_503_while_the_database_restarts_and_then_work(team):
    token, stats = team.token("patient"), {"stats": True}
    call = {"name": "cache", "arguments": stats}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    async with team.mcp(token, mode="legacy") as old, team.mcp(ADMIN, mode="2026-07-28") as new:
        team.database.stop()
        try:
            for server in team.servers:
                for headers in (ADMIN, token):
                    rest = server.post("/v1/cache", json=stats, headers=headers)
                    assert (rest.status_code, rest.headers["Retry-After"]) == (503, "5")
                    assert rest.json()["error_reason"] == "store_unavailable"
                    assert server.post("/mcp", json=message, headers=headers).status_code == 503
                wait_until(lambda each=server: each.get("/health/ready").status_code == 503)
                assert server.get("/health/live").status_code == 200
                assert server.get("/metrics").status_code == 200
            for client in (old, new):
                with pytest.raises(MCPError) as raised:
                    await client.call_tool("cache", stats)
                assert raised.value.data["error_reason"] == "store_unavailable"
        finally:
            team.database.start()
        for server in team.servers:
            wait_until(lambda each=server: each.get("/health").status_code == 200)
            assert server.post("/v1/cache", json=stats, headers=token).status_code == 200
        for client in (old, new):
            assert not (await client.call_tool("cache", stats)).is_error
