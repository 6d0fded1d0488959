"""The scheduler, the outbox, pins, and upgrades."""

import itertools
import threading
import time
from contextlib import suppress
from functools import partial

import anyio
import pytest

from outrider import (
    Caller,
    Document,
    Extractor,
    OutriderError,
    Pin,
    Record,
    Scope,
    _lease,
    _queue,
    attend,
    each_of,
)
from outrider.testing import Answer, article
from outrider_policy_channels import records as channels
from outrider_tool_watch import check
from support import failure, plugin

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(_queue, "START_SECONDS", 0)
    monkeypatch.setattr(_queue, "POLL_SECONDS", 0.1)


@pytest.fixture
def hang():
    ended = threading.Event()
    yield lambda seen: ended.wait(60) and "Late."
    ended.set()


async def create(host, url, channel="", **more):
    arguments = {"action": "create", "url": url, "interval_seconds": 3600} | more
    return (await host.call("watch", arguments, caller=Caller.user(channel)))["job"]["id"]


async def changes(host, job_id):
    arguments = {"action": "check", "job_id": job_id, "max_tokens_out": 50_000}
    return (await host.call("watch", arguments))["changes_since_last"]


async def make_due(host):
    for job in await host.store.records.values(None, "watch"):
        record = Record(job["owner"], "watch", job["id"], job | {"next_at": 0}, 1, due_at=0)
        await host.store.records.write(record, None)


async def due(host):
    return await host.store.records.due("watch", time.time(), 100)


async def run_due(host):
    for record in await due(host):
        await attend(host, host.tasks["watch"], record.owner, record.key)


async def until(condition):
    with anyio.fail_after(20):
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(0.02)


async def pins(host):
    entries = each_of(partial(host.store.archive.dump, None))
    return {entry.content_hash async for entry in entries if isinstance(entry, Pin)}


async def test_with_several_schedulers_each_check_runs_once(make_host, web):
    async with make_host() as one, make_host() as two:
        web.add("*", article("A", "Text."))
        urls = [f"{web.origin}/{n}" for n in range(30)]
        await one.call("watch", {"action": "create", "urls": urls, "interval_seconds": 60})
        async with anyio.create_task_group() as group:
            for host in (one, two):
                group.start_soon(run_due, host)
    assert sorted(web.origin + seen.path for seen in web.seen) == sorted(urls)


async def test_a_channels_jobs_wait_while_it_may_not_go_out(host, web):
    await channels.create(host, {"id": "chat"})
    await create(host, web.add("/a", article("A", "Text.")), "chat")
    for tools, hits in ((["monitor"], 1), (["web"], 1), (["web", "monitor"], 2)):
        await channels.change(host, "chat", {"tools": tools})
        await make_due(host)
        await run_due(host)
        assert (web.hits("/a"), await due(host)) == (hits, [])


async def test_hanging_watches_hold_up_no_other_owner_and_stop_with_web(host, web, hang):
    await channels.create(host, {"id": "chat", "token": True, "web_tools_rate_limit": 100})
    web.add("*", article("A", "Text."))
    for number in range(8):
        await create(host, f"{web.origin}/slow{number}", "chat")
    await create(host, web.add("/mine", article("A", "Text.")))
    web.add("*", hang)
    web.seen.clear()
    host.spawn(partial(host.queue.work, [host.tasks["watch"]]))
    for hits in (1, 2):
        await make_due(host)
        await until(lambda hits=hits: web.hits("/mine") == hits)
        await anyio.sleep(0.3)
    assert sum("slow" in seen.path for seen in web.seen) >= 4
    await channels.change(host, "chat", {"tools": ["monitor"]})
    with anyio.fail_after(20):
        while len(await host.store.records.due("watch", time.time() + 100, 100)) < 8:  # noqa: ASYNC110
            await anyio.sleep(0.05)


async def test_a_check_cut_short_is_made_again(make_host, web, hang):
    async with make_host() as host:
        await create(host, web.add("/a", article("A", "Text.")))
        await make_due(host)
        web.add("/a", hang)
        host.spawn(partial(host.queue.work, [host.tasks["watch"]]))
        await until(lambda: web.hits("/a") == 2)
    web.add("/a", article("A", "News."))
    async with make_host() as host:
        [record] = await due(host)
        await host.store.records.lease("", "watch", record.key, "a killed process", 0.3)
        host.spawn(partial(host.queue.work, [host.tasks["watch"]]))
        await until(lambda: web.hits("/a") == 3)


async def test_a_slow_check_keeps_its_lease_and_after_a_timeout_waits(host, web, hang, monkeypatch):
    await create(host, web.add("/a", article("A", "Text.")))
    monkeypatch.setattr(check, "READ_SECONDS", 1.5)
    monkeypatch.setattr(_lease, "LEASE_SECONDS", 0.9)
    await make_due(host)
    web.add("/a", hang)
    async with anyio.create_task_group() as group:
        group.start_soon(run_due, host)
        await anyio.sleep(1.1)
        assert await due(host) == []
    [job] = (await host.call("watch", {"action": "list"}))["jobs"]
    assert (job["status"], await due(host)) == ("errored", [])


async def test_the_oldest_changes_are_merged_and_pins_follow_the_outbox(host, web):
    job_id = await create(host, web.add("/a", article("A", "In stock: 30")))
    for left in reversed(range(30)):
        web.add("/a", article("A", f"In stock: {left}"))
        await make_due(host)
        await run_due(host)
    assert len(await pins(host)) == 21
    first, *rest = await changes(host, job_id)
    assert (first["merged"], len(rest)) == (11, 19)
    assert "-In stock: 30" in first["diff"]
    assert "+In stock: 19" in first["diff"]
    assert await pins(host) == {rest[-1]["current_hash"]}
    await host.call("watch", {"action": "delete", "job_id": job_id})
    assert await pins(host) == set()


@pytest.mark.parametrize("line", ["Generated at 10:00:{:02}", "Seats: {}"])
async def test_a_restless_page_evicts_no_other(make_host, web, line):
    ticks, filler = itertools.count(), "The river is high and the weir is open. " * 1500
    plain = "text/plain"
    url = web.add("/a", lambda _: Answer(f"{line.format(next(ticks))}\n{filler}", 200, plain))
    async with make_host(cache_max_mb=1) as host:
        other = web.add("/other", article("Locks", "Locks lift boats."))
        await host.call("fetch", {"url": other})
        await create(host, url)
        for _ in range(30):
            await make_due(host)
            await run_due(host)
        assert len(await pins(host)) == 3
        assert await host.store.archive.page(Scope(), other)


async def test_a_job_of_the_first_release_keeps_its_changes_but_not_its_noise(host, web):
    hashes = []
    for left in (12, 8):
        url = web.add("/a", Answer(f"In stock: {left}", 200, "text/plain"))
        hashes += [(await host.call("fetch", {"url": url, "force_refresh": True}))["content_hash"]]
    found = {"previous_hash": hashes[0], "current_hash": hashes[1], "detected_at": 5}
    job = {"id": "old", "owner": "", "channel": "", "url": url, "selector": None, "secret": "key"}
    job |= {"notification": "inline", "created_at": 1, "next_at": time.time() + 50, "paused": False}
    job |= {"interval_seconds": 60, "last_content_hash": hashes[1], "last_change": found}
    job |= {"noise": {"0123456789ab": 7}, "outbox": [found | {"changed": True}]}
    await host.store.records.write(Record("", "watch", "old", job, 1, due_at=0), None)
    await run_due(host)
    record = await host.store.records.read("", "watch", "old")
    assert (record.due_at, record.value["secret"], web.hits("/a")) == (job["next_at"], "key", 2)
    web.add("/a", Answer("In stock: 5", 200, "text/plain"))
    assert [c["diff"].count("In stock: 8") for c in await changes(host, "old")] == [1, 1]


class Lines(Extractor):
    name = "lines"

    def __init__(self, version):
        self.version = version

    def accepts(self, reply):
        return reply.media_type == "application/x-words"

    async def extract(self, reply, view):
        form = {1: "{}", 2: "**{}** (item)", 3: "Entry: {}"}[self.version]
        return Document("".join(form.format(w) + "\n" for w in reply.body.decode().split()))


def words(text):
    return Answer(text, 200, "application/x-words")


def edited(patch):
    return [line for line in patch.splitlines()[2:] if line[0] in "+-"]


@pytest.mark.parametrize("last", ["gauge", "sluice"])
async def test_an_upgrade_of_the_extractor_is_no_change(make_host, web, last):
    def host_with(version):
        return make_host({"test": plugin(extractors=[Lines(version)])})

    expected = [] if last == "gauge" else ["-**gauge** (item)", "+**sluice** (item)"]
    async with host_with(1) as host:
        now, later = [
            await create(host, web.add(p, words(f"{p} lock gauge"))) for p in ("/a", "/b")
        ]
        page = {"url": web.add("/c", words("/c lock gauge"))}
        await host.call("fetch", page)
    for path in ("/a", "/b", "/c"):
        web.add(path, words(f"{path} lock {last}"))
    async with host_with(2) as host:
        reply = await host.call("diff", {"old": page, "new": page})
        assert (reply["changed"], edited(reply["unified_diff"])) == (bool(expected), expected)
        [change] = await changes(host, now)
        assert (change["changed"], edited(change.get("diff", ""))) == (bool(expected), expected)
        await make_due(host)
        await run_due(host)
    async with host_with(3) as host:
        [change] = await changes(host, later)
        assert len(edited(change.get("diff", ""))) == len(expected)


@pytest.mark.parametrize(
    ("before", "after", "selector"),
    [
        ('<input type=submit value="Add to cart">', '<input type=submit value="Sold out">', ""),
        ("<button>Add to cart</button>", "<button disabled>Add to cart</button>", ""),
        ("<button><div>Buy now</div></button>", "<button disabled><div>Buy now</div></button>", ""),
        ("<select><option>M (sold out)</select>", "<select><option>M</select>", "form"),
        ("<select><option disabled>M</select>", "<select><option>M</select>", "select"),
        ("<input type=radio disabled> M", "<input type=radio> M", "form"),
        ("<fieldset disabled><button>Go</button></fieldset>", "<button>Go</button>", "form"),
    ],
)
async def test_a_change_of_a_control_is_seen(host, web, before, after, selector):
    def publish(control):
        text = "<p>This kettle boils a litre of water in two minutes, and is made of steel.</p>"
        return web.add("/a", f"<main><h1>Kettle</h1>{text * 40}<form>{control}</form></main>")

    job_id = await create(host, publish(before), selector=selector)
    publish(after)
    assert (await changes(host, job_id))[0]["changed"]


@pytest.mark.parametrize("token", [True, False])
async def test_a_channels_jobs_are_capped(make_host, web, token):
    async def try_create(url):
        with suppress(OutriderError):
            await create(host, url, "chat")

    web.add("*", article("A", "Text."))
    urls, caller = [f"{web.origin}/{n}" for n in range(8)], Caller.user("chat")
    bulk = {"action": "create", "urls": urls, "interval_seconds": 60}
    async with make_host(watch_max_channel_jobs=3) as host:
        await channels.create(host, {"id": "chat", "token": token, "web_tools_rate_limit": 0})
        assert (await failure(host.call("watch", bulk, caller=caller))).reason == "too_many_jobs"
        assert (web.seen, await host.store.records.values(None, "watch")) == ([], [])
        async with anyio.create_task_group() as group:
            for url in urls:
                group.start_soon(try_create, url)
        held = await host.store.records.values(None, "watch")
        assert len(held) == 3
        assert (await host.call("watch", bulk))["total"] == 8
    async with make_host(watch_max_channel_jobs=1) as host:
        assert await create(host, held[0]["url"], "chat") == held[0]["id"]


async def test_a_cut_list_gives_its_total_and_what_has_no_baseline(host, web):
    web.add("*", article("A", "Text."))
    urls = [f"{web.origin}/{n}" for n in range(30)]
    for arguments in (
        {"action": "create", "urls": urls, "interval_seconds": 60},
        {"action": "list"},
    ):
        reply = await host.call("watch", arguments | {"max_tokens_out": 400})
        assert len(reply["jobs"]) < reply["total"] == 30
        assert reply["baselines_pending"] == 20
    reply = await host.call("watch", {"action": "list", "max_tokens_out": 50_000})
    assert host.tool("watch").render(reply).count("no baseline yet") == 20


async def test_a_change_from_an_erased_copy_says_that_the_page_changed(host, web):
    job_id = await create(host, web.add("/a", article("A", "Text.")))
    await host.store.records.update(
        "", "watch", job_id, lambda job: job | {"last_content_hash": "0" * 64}
    )
    reply = await host.call("watch", {"action": "check", "job_id": job_id})
    assert "The page changed." in host.tool("watch").render(reply)
