"""A channel's work is counted where it goes out, and stopped when the channel loses it."""

import threading
from contextlib import suppress
from functools import partial

import anyio
import pytest

from outrider import Caller, Request, Tool, each_of
from outrider.testing import Answer, article
from outrider_lib_core.engines import providers
from outrider_policy_channels import deletion, records
from support import failure, plugin, publish_manual
from support import run as run_program

pytestmark = pytest.mark.anyio


def probe(run):
    return {"p": plugin(tools=[Tool("probe", "own", "A test.", {}, {}, run)])}


async def guest(host, limit=0):
    made = await records.create(host, {"id": "chat", "token": True, "web_tools_rate_limit": limit})
    return Caller("chat", is_admin=False, token=made["token"])


async def pages_of(host, owner):
    return [entry async for entry in each_of(partial(host.store.archive.dump, owner))]


async def owned(host, owner):
    kept = each_of(partial(host.store.records.scan, owner, None))
    return await pages_of(host, owner) + [record async for record in kept]


async def test_at_its_limit_a_channel_goes_out_by_no_tool(host, web):
    url = web.add("/a", Answer(article("Weirs", "A weir."), headers={"Cache-Control": "no-cache"}))
    call = partial(host.call, caller=await guest(host, limit=1))
    watch = {"action": "create", "url": url, "interval_seconds": 60}
    job = (await call("watch", watch))["job"]
    web.seen.clear()
    for tool, arguments in [
        ("verify", {"quote": "weir", "url": url, "live": True}),
        ("diff", {"old": {"url": url}, "new": {"url": url}}),
        ("agent", {"prompt": "weirs", "urls": [f"{web.origin}/b"]}),
        ("research", {"question": "What is a weir?"}),
        ("find_similar", {"url": f"{web.origin}/b"}),
        ("cache", {"check_changes": True}),
        ("watch", {"action": "check", "job_id": job["id"]}),
        ("watch", watch | {"url": f"{web.origin}/b"}),
    ]:
        error = await failure(call(tool, arguments))
        assert (error.status, "retry_after" in error.details) == (429, True), tool
    assert web.seen == []
    assert (await call("cache", {"query": "weir"}))["results"]
    assert len((await call("watch", {"action": "list"}))["jobs"]) == 1
    assert not any(
        row["health"].get("failures") for row in (await providers.listing(host))["engines"]
    )


async def test_a_call_counts_once_and_cannot_swallow_its_refusal(make_host, web):
    url = publish_manual(web)

    async def run(call, arguments):
        async def send():
            with suppress(Exception):
                await call.host.http.send(Request(url))

        async with anyio.create_task_group() as group:
            for _ in range(3):
                group.start_soon(send)
        return {}

    async with make_host(probe(run)) as host:
        call = partial(host.call, "probe", {}, caller=await guest(host, limit=2))
        assert [await call(), await call()] == [{}, {}]
        assert (await failure(call())).status == 429
        async with host.supervised(await host.call_for("chat", "probe")):
            await host.http.send(Request(url))
    assert web.hits("/partial") == 7


LOSSES = [
    (lambda host: records.change(host, "chat", {"tools": ["own"]}), "network_off"),
    (lambda host: records.change(host, "chat", {"tools": ["web"]}), "tool_disabled"),
    (lambda host: records.change(host, "chat", {"token": False}), "unauthorized"),
    (lambda host: records.change(host, "chat", {"token": True}), "unauthorized"),
]


@pytest.mark.parametrize(("take_away", "reason"), LOSSES)
async def test_another_host_stops_a_call_and_what_it_spawned(make_host, web, take_away, reason):
    url, went_out, ended = publish_manual(web), anyio.Event(), anyio.Event()

    async def run(call, arguments):
        async def background():
            try:
                await call.host.http.send(Request(url))
                went_out.set()
                await anyio.sleep_forever()
            finally:
                ended.set()

        call.host.spawn(background)
        await went_out.wait()
        await take_away(other)
        await ended.wait()
        return {}

    async with make_host(probe(run)) as host, make_host(probe(run)) as other:
        error = await failure(host.call("probe", {}, caller=await guest(host)))
        assert (error.reason, "was stopped" in error.message) == (reason, True)
        with anyio.fail_after(30):
            await ended.wait()


async def test_shared_upkeep_outlives_the_call_that_spawned_it(make_host):
    go_on, finished = anyio.Event(), anyio.Event()

    async def upkeep():
        await go_on.wait()
        finished.set()

    async def run(call, arguments):
        call.host.spawn(upkeep)
        await deletion.delete(call.host, "chat")
        await anyio.sleep_forever()

    async with make_host(probe(run)) as host:
        await failure(host.call("probe", {}, caller=await guest(host)))
        go_on.set()
        with anyio.fail_after(30):
            await finished.wait()


async def test_a_write_that_outlasts_the_deletion_is_erased(make_host, web):
    async def late_writer(host, call):
        async with host.supervised(call):
            with anyio.CancelScope(shield=True):
                await deletion.delete(other, "chat")
                await host.store.records.put(call.owner, "note", "a", {})
                await host.store.archive.load(pages)
                assert len(await owned(host, call.owner)) > 1
            await anyio.sleep_forever()

    async with make_host() as host, make_host() as other:
        await host.call("fetch", {"url": publish_manual(web)}, caller=await guest(host))
        call = await host.call_for("chat", "fetch")
        pages = await pages_of(host, call.owner)
        assert "was stopped" in (await failure(late_writer(host, call))).message
        assert await owned(host, call.owner) == []


async def test_what_a_killed_process_wrote_is_swept_up(host, web, monkeypatch):
    await host.call("fetch", {"url": publish_manual(web)}, caller=await guest(host))
    owner = (await host.grant("chat")).owner
    pages = await pages_of(host, owner)
    await deletion.delete(host, "chat")
    await host.store.archive.load(pages)
    assert await owned(host, owner)
    await host.call("fetch", {"url": publish_manual(web)}, caller=await guest(host))
    monkeypatch.setattr(deletion, "_TOMBSTONE_SECONDS", 0)
    await deletion.sweep(host)
    assert await owned(host, owner) == []
    assert await owned(host, (await host.grant("chat")).owner)
    assert await host.store.records.values("*", deletion.TOMBSTONE) == []


async def test_deleting_a_channel_stops_its_crawl_in_another_process(host, web, env):
    stuck, outcome = threading.Event(), []
    web.add("/slow", lambda seen: stuck.set() or str(web.closed.wait()))
    page = article("Start", "A weir raises the river. LINK")
    start = web.add("/", page.replace("LINK", '<a href="/slow">More</a>'))
    await guest(host)
    owner = (await host.grant("chat")).owner

    def crawl():
        command = ("crawl", start, "--channel", "chat")
        outcome.append(run_program(env | {"OUTRIDER_STORE": "sqlite"}, *command))

    async with anyio.create_task_group() as group:
        group.start_soon(anyio.to_thread.run_sync, crawl)
        assert await anyio.to_thread.run_sync(stuck.wait, 60), outcome
        assert await owned(host, owner)
        await deletion.delete(host, "chat")
    assert "The call was stopped." in outcome[0].stderr
    assert await owned(host, owner) == []
