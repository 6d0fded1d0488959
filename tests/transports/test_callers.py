"""A transport written from the docs alone, and what the server does for it."""

from contextlib import AsyncExitStack, asynccontextmanager

import anyio
import httpx
import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from outrider import Caller, Host, Settings, Tool, Transport
from outrider_policy_channels import records
from outrider_transport_server.app import application
from outrider_transport_server.gate import OPEN, caller_of
from support import plugin

pytestmark = pytest.mark.anyio
ADMIN = {"Authorization": "Bearer admin"}


class Plain(Transport):
    name = "plain"

    @asynccontextmanager
    async def routes(self):
        async def run(request):
            name, caller = request.path_params["tool"], caller_of(request.scope)
            return JSONResponse(await self.host.call(name, await request.json(), caller=caller))

        async def careless(request):
            return JSONResponse(await self.host.call("whose", {}, caller=Caller.user()))

        yield [
            Route("/plain/{tool}", run, methods=["POST"]),
            Route("/careless", careless),
            Route("/open", careless, name=OPEN),
        ]


@pytest.fixture
async def server(make_host):
    entered, finish = anyio.Semaphore(0), anyio.Event()

    async def whose(call, arguments):
        return {"channel": call.channel}

    async def hang(call, arguments):
        entered.release()
        await finish.wait()
        return {}

    transport = Plain()
    tools = [Tool(run.__name__, "kb", "A test.", {}, {}, run) for run in (whose, hang)]
    async with AsyncExitStack() as stack:
        parts = {"p": plugin(tools=tools, transports=[transport])}
        host = transport.host = await stack.enter_async_context(make_host(parts, api_token="admin"))
        way = httpx.ASGITransport(await stack.enter_async_context(application(host)))
        client = httpx.AsyncClient(transport=way, base_url="http://localhost")
        client.host, client.entered, client.finish = host, entered, finish
        yield await stack.enter_async_context(client)


async def guest(host, name):
    made = await records.create(host, {"id": name, "token": True})
    return {"Authorization": f"Bearer {made['token']}"}


async def test_a_call_must_name_its_caller(tmp_path):
    async with Host(Settings({"data_dir": tmp_path}, {}), installed=False) as host:
        with pytest.raises(TypeError, match="caller"):
            await host.call("cache", {})
    with pytest.raises(ValueError, match="admin"):
        Caller("", is_admin=False)


async def test_a_guest_is_never_taken_for_the_admin(server):
    who = await guest(server.host, "guest")
    assert (await server.post("/plain/whose", json={}, headers=who)).json() == {"channel": "guest"}
    assert "caller_of" in (await server.get("/careless", headers=who)).json()["hint"]
    assert (await server.get("/open")).status_code == 401
    shown = await server.get("/console/caller", headers=who)
    assert shown.json() == {"channel": "guest", "is_admin": False}


async def test_a_body_is_bounded_on_any_route(server):
    async def endless():
        while True:
            yield b" " * 2**20

    assert (await server.post("/plain/whose", content=endless(), headers=ADMIN)).status_code == 413


async def test_no_channel_shuts_out_another_or_the_admin(server):
    async def take_all(who):
        refused = anyio.Event()

        async def hang():
            if (await server.post("/plain/hang", json={}, headers=who)).status_code == 429:
                refused.set()
                server.entered.release()

        for taken in range(20):
            group.start_soon(hang)
            await server.entered.acquire()
            if refused.is_set():
                return taken
        return None

    async with anyio.create_task_group() as group:
        shares = [await take_all(await guest(server.host, name)) for name in "abcdef"]
        admin = await server.post("/plain/whose", json={}, headers=ADMIN)
        server.finish.set()
    assert (shares, admin.status_code) == ([8, 4, 2, 1, 1, 1], 200)


async def test_health_is_down_on_a_damaged_store_and_tells_only_the_admin_why(server, tmp_path):
    who = await guest(server.host, "guest")
    for file in (tmp_path / "data").glob("*.sqlite*"):
        if not file.name.endswith("-shm"):
            with file.open("r+b") as opened:
                opened.write(b"\xff" * file.stat().st_size)
    for headers in ({}, who):
        reply = await server.get("/health", headers=headers)
        assert (reply.status_code, reply.json()["status"]) == (503, "down")
        known = {"status", "alive", "ready", "searxng", "browsers", "cache", "uptime_seconds"}
        assert set(reply.json()) == known
    told = await server.get("/health", headers=ADMIN)
    assert told.json()["error_reason"] == "store_unavailable"
    assert str(tmp_path) not in (await server.get("/v1/tools", headers=who)).text


async def test_polls_of_health_share_a_check(server, monkeypatch):
    checks = []

    async def check():
        checks.append(1)

    monkeypatch.setattr(server.host.store.archive, "check", check)
    monkeypatch.setattr("outrider_transport_server.health._REUSE_SECONDS", 3600)
    assert {(await server.get("/health")).json()["status"] for _ in range(5)} == {"healthy"}
    assert len(checks) == 1
