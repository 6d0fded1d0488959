import subprocess
from contextlib import contextmanager

import anyio
import pytest

from outrider import Scope
from outrider.testing import article
from support import PROGRAM, closed_port, run


@contextmanager
def worker(env):
    """Yield its first line, and check that SIGTERM ends it cleanly."""
    with subprocess.Popen([*PROGRAM, "worker"], env=env, stderr=subprocess.PIPE, text=True) as one:
        try:
            yield one.stderr.readline()
        finally:
            one.terminate()
        assert one.wait(20) == 0
        assert one.stderr.read() == "Stopping. Unfinished work stays in the queue.\n"


def test_it_says_what_it_works_on(env):
    with worker(env | {"OUTRIDER_STORE": "sqlite"}) as line:
        assert line.startswith("Working on the sqlite store: ")
        assert "watch (" in line


def test_it_names_a_database_that_it_cannot_reach(env):
    url = f"postgresql://postgres@127.0.0.1:{closed_port()}/none"
    done = run(env | {"OUTRIDER_STORE": "postgres", "OUTRIDER_DATABASE_URL": url}, "worker")
    assert done.returncode
    assert "cannot be reached" in done.stdout + done.stderr


@pytest.mark.anyio
async def test_it_indexes_what_a_server_stored(make_host, env, web, database_url):
    env |= {"OUTRIDER_STORE": "postgres", "OUTRIDER_DATABASE_URL": database_url}
    async with make_host(store="postgres", database_url=database_url, worker_concurrency=0) as host:
        host.reside()
        for name in "abc":
            await host.call("fetch", {"url": web.add(f"/{name}", article(name, f"Weir {name}."))})
        assert await host.queue.depth(["index"]) == {"index": 1}
        assert not (await host.store.index.keys(Scope())).items
        with worker(env), anyio.fail_after(30):
            while len((await host.store.index.keys(Scope())).items) < 3:  # noqa: ASYNC110
                await anyio.sleep(0.1)


@pytest.mark.anyio
async def test_without_a_shared_queue_a_server_indexes_its_own_pages(make_host, web):
    async with make_host(worker_concurrency=0) as host:
        host.reside()
        await host.call("fetch", {"url": web.add("/a", article("Weirs", "A weir."))})
        with anyio.fail_after(30):
            while not (await host.store.index.keys(Scope())).items:  # noqa: ASYNC110
                await anyio.sleep(0.1)
        assert not await host.store.records.values(None, "index")
