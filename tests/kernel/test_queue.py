"""What every queue does, on the kernel's and on PostgreSQL's."""

import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import pytest

from outrider import Lease, Record, Task, _lease, _queue, attend, new_version
from outrider_store_postgres import queue_worker
from support import failure

pytestmark = pytest.mark.anyio
KIND = "chore"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(_lease, "LEASE_SECONDS", 2.0)
    monkeypatch.setattr(_queue, "START_SECONDS", 0)
    monkeypatch.setattr(_queue, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(queue_worker, "HEARTBEAT_SECONDS", 1.0)
    monkeypatch.setattr(queue_worker, "POLL_SECONDS", 0.2)


@pytest.fixture
def on_postgres(make_host, database_url):
    return lambda: make_host(store="postgres", database_url=database_url)


@pytest.fixture(params=["make_host", "on_postgres"])
def new_host(request):
    return request.getfixturevalue(request.param)


class Chores:
    """A task that notes each start, and ends once `gate` is set."""

    def __init__(self, host, *, gated=False):
        self.host, self.started, self.gate = host, [], anyio.Event()
        if not gated:
            self.gate.set()

    async def run(self, record):
        self.started.append(record)
        await self.gate.wait()
        await self.host.store.records.delete(record.owner, KIND, record.key, record.version)

    def work(self, **limits):
        self.host.spawn(lambda: self.host.queue.work([Task(KIND, self.run, **limits)]))
        return self

    @property
    def keys(self):
        return [record.key for record in self.started]


@asynccontextmanager
async def working(new_host, *, gated=False, **limits):
    async with new_host() as host:
        yield Chores(host, gated=gated).work(**limits)


async def order(host, key, owner="", delay=0.0, ttl=None):
    record = Record(owner, KIND, key, {}, new_version(), time.time() + delay)
    await host.store.records.write(record, None, ttl)
    host.queue.wake()
    return record


async def until(condition):
    with anyio.fail_after(20):
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(0.02)


async def test_two_processes_run_each_record_once(new_host):
    keys = [*map(str, range(30)), "a b\x00ü'"]
    async with working(new_host) as one, working(new_host) as other:
        for key in keys:
            await order(one.host, key, owner="an owner")
        await until(lambda: len(one.keys + other.keys) >= len(keys))
        await anyio.sleep(0.3)
        assert sorted(one.keys + other.keys) == sorted(keys)


async def test_a_record_runs_at_the_time_that_it_was_last_given(new_host):
    async with working(new_host) as chores:
        await order(chores.host, "never", delay=1e30)
        await order(chores.host, "moved", delay=3600)
        moved = await order(chores.host, "moved", delay=0.5)
        await until(lambda: chores.started)
        assert time.time() >= moved.due_at
        assert chores.keys == ["moved"]


async def test_a_record_that_is_rewritten_while_it_runs_runs_again(new_host):
    async with working(new_host, gated=True) as chores:
        first = await order(chores.host, "a")
        await until(lambda: chores.started)
        second = await order(chores.host, "a")
        chores.gate.set()
        await until(lambda: len(chores.started) == 2)
        assert chores.started == [first, second]


async def test_a_process_takes_its_share_and_an_owner_waits_for_no_other(new_host):
    async with working(new_host, gated=True, at_once=3, per_owner=2) as chores:
        for owner, started in (("greedy", 2), ("", 3), ("late", 4)):
            for key in "abcde":
                await order(chores.host, key, owner)
            await until(lambda started=started: len(chores.started) >= started)
        await anyio.sleep(0.4)
        assert Counter(each.owner for each in chores.started) == {"greedy": 2, "": 1, "late": 1}
        assert await chores.host.queue.depth([KIND, "other"]) == {KIND: 11, "other": 0}
        async with working(new_host) as other:
            await until(lambda: len(other.started) == 11)


async def test_a_process_with_no_room_takes_nothing(new_host):
    async with working(new_host, at_once=0) as chores:
        await order(chores.host, "a")
        await anyio.sleep(0.5)
        assert not chores.started
        assert await chores.host.queue.depth([KIND]) == {KIND: 1}


@pytest.mark.parametrize("is_released", [True, False])
async def test_a_leased_record_runs_when_its_lease_ends(new_host, is_released):
    async with new_host() as host:
        await order(host, "a")
        claim = ("", KIND, "a", "another")
        assert await host.store.records.lease(*claim, 3600 if is_released else 1.5)
        chores = Chores(host).work()
        await anyio.sleep(0.5)
        assert not chores.started
        if is_released:
            await host.store.records.release(*claim)
        await until(lambda: chores.started)


async def test_a_process_that_closes_hands_its_work_back(new_host):
    async with working(new_host, gated=True) as first:
        await order(first.host, "a")
        await until(lambda: first.started)
    async with new_host() as host:
        assert await host.queue.depth([KIND]) == {KIND: 1}
        second = Chores(host).work()
        await until(lambda: second.started)


@pytest.mark.parametrize(("own_delay", "delay"), [(0, _queue.RETRY_SECONDS), (3600, 3600)])
async def test_a_task_that_fails_is_put_off_and_never_brought_forward(host, own_delay, delay):
    async def fail(record):
        await order(host, "a", delay=own_delay)
        raise ValueError

    await order(host, "a")
    await attend(host, Task(KIND, fail), "", "a")
    record = await host.store.records.read("", KIND, "a")
    assert record.due_at == pytest.approx(time.time() + delay, abs=10, rel=0)


async def test_a_lease_is_renewed_until_its_record_is_deleted(host):
    records = host.store.records
    await order(host, "a")
    lease = Lease(records, "", KIND, "a")
    assert await lease.take()

    async def hold():
        async with lease.held():
            await anyio.sleep(_lease.LEASE_SECONDS + 0.2)
            assert not await Lease(records, "", KIND, "a").take()
            await records.delete("", KIND, "a")
            await anyio.sleep(20)

    assert (await failure(hold())).reason == "conflict"


async def test_a_record_has_one_entry_and_leaves_nothing(on_postgres, cluster, database_url):
    def count(table):
        return int(cluster.sql(f"select count(*) from outrider.{table}", database_url))

    async with on_postgres() as host:
        for delay in range(20):
            record = await order(host, "a", delay=delay)
        assert count("pgqueuer") == 1
        await host.store.records.write(replace(record, version=new_version(), due_at=None), None)
        assert count("pgqueuer") == 0
        await order(host, "deleted", delay=3600)
        await host.store.records.delete("", KIND, "deleted")
        await order(host, "expired", delay=0.3, ttl=0.2)
        await order(host, "done")
        chores = Chores(host).work()
        await until(lambda: count("pgqueuer") == 0)
        assert (chores.keys, count("pgqueuer_log")) == (["done"], 0)


async def test_the_entry_of_a_killed_worker_is_picked_again(on_postgres, cluster, database_url):
    async with on_postgres() as host:
        await order(host, "a")
        picked = "status = 'picked', queue_manager_id = gen_random_uuid()"
        cluster.sql(f"update outrider.pgqueuer set {picked}", database_url)
        assert await host.store.records.lease("", KIND, "a", "killed", 2)
        chores = Chores(host).work()
        await until(lambda: chores.started)


@pytest.mark.parametrize("mode", ["fast", "immediate"])
async def test_a_worker_outlives_a_restart(on_postgres, cluster, database_url, mode):
    listeners = "select count(*) from pg_stat_activity where query like 'LISTEN%'"
    async with working(on_postgres, gated=True) as chores:
        await order(chores.host, "before")
        await until(lambda: chores.started)
        await anyio.to_thread.run_sync(cluster.stop, mode)
        await anyio.sleep(0.5)
        await anyio.to_thread.run_sync(cluster.start)
        await order(chores.host, "after")
        await until(lambda: "after" in chores.keys and cluster.sql(listeners) == "1")
        chores.gate.set()
        left = "select count(*) from outrider.records"
        await until(lambda: cluster.sql(left, database_url) == "0")
