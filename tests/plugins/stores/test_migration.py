"""A data folder of the first release, which format_1/write.py made."""

import json
import shutil
import sqlite3
import sys
import tarfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from outrider import Page, Scope
from outrider.testing import article
from outrider_lib_core.engines import providers
from support import failure, run

pytestmark = pytest.mark.anyio

# Each child kills itself at one more of the statements that opening the folder runs.
KILLER = """
import os, shutil, signal, sqlite3, sys
from pathlib import Path
from outrider_store_sqlite import database, migrations
import filelock

def open_and_die(folder, left):
    connect = sqlite3.connect

    def count(statement):
        nonlocal left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*args, **named):
        db = connect(*args, **named)
        db.execute("pragma cache_size = 1")
        db.set_trace_callback(count)
        return db

    sqlite3.connect = traced
    with database.Database(folder).connection():
        os._exit(0)

original = Path(sys.argv[1])
for number in range(1000):
    folder = shutil.copytree(original, original.with_name(f"killed{number}"))
    if not (child := os.fork()):
        open_and_die(folder, number)
    if os.waitpid(child, 0)[1] == 0:
        break
"""


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parent / "format_1" / "data.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return SimpleNamespace(**json.loads((tmp_path / "data" / "facts.json").read_text()))


@pytest.mark.parametrize("store", ["sqlite", "lancedb"])
async def test_it_opens_whole(make_host, old, tmp_path, store):
    async with make_host(store=store) as host:

        async def stored(path, **more):
            reply = await host.call("fetch", {"url": old.site + path, "mode": "cache"} | more)
            return reply["markdown"]

        async def titles(query, channel="", **more):
            reply = await host.call("cache", {"query": query} | more, channel=channel)
            return [row["title"] for row in reply["results"]]

        assert "two metres" in await stored("/weir")
        assert "Home" in await stored("/weir", scope="page")
        assert "the river." in await stored("/weir", content_hash=old.hash)
        assert "Kittens" in await stored("/moved")
        assert "safe is open" in await stored("/keyed", headers={"X-Key": "test"})
        assert (await failure(stored("/keyed"))).reason == "cache_miss"
        assert (await host.call("fetch", {"url": f"{old.site}/cats"}))["cached"]
        for path, expected in (("/weir", ["Weirs", "Weirs"]), ("/moved", ["Cats", "Pumps"])):
            history = (await host.call("cache", {"history": old.site + path}))["history"]
            assert [row["title"] for row in history] == expected
        assert await titles("weir payroll starter pump") == ["Weirs"]
        assert await titles("weir payroll", use_auth=True) == ["Members"]
        assert await titles("weir starter", "guest") == ["Sourdough"]
        assert await host.policy.channel_of(old.token) == "guest"
        assert (await providers.listing(host))["providers"][0]["url"] == "http://searx.test/"
        [job] = (await host.call("watch", {"action": "list"}))["jobs"]
        assert (job["id"], job["undelivered"]) == (old.job, 1)
    assert not list((tmp_path / "data" / "index").glob("vectors-*"))


async def test_its_pages_are_found_by_meaning(make_host, models, old):
    async with make_host(store="lancedb", **models) as host:
        reply = await host.call("cache", {"query": "feline", "mode": "hybrid"})
    assert reply["results"][0]["title"] == "Cats"
    assert "embedded" not in reply.get("warning", "")


async def test_its_watch_keeps_its_change_through_eviction_and_raises_no_other(make_host, old, web):
    web.add("/price", article("Gauge", "The gauge costs $12 today, with delivery."))
    web.add("/members", lambda seen: article("Members", seen.headers["cookie"]))
    # As a proxy, the loopback web stands in for the site that the folder knows.
    async with make_host(proxy=web.origin, cache_max_mb=0) as host:
        signed_in = {"url": f"{old.site}/members", "use_auth": True, "force_refresh": True}
        assert "sid=test" in (await host.call("fetch", signed_in))["markdown"]
        reply = await host.call("watch", {"action": "check", "job_id": old.job})
    [change] = reply["changes_since_last"]
    assert "-The gauge costs $10" in change["diff"]


def contents(folder):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        tables = ("snapshots", "versions", "pages", "details", "pins", "usage", "records")
        rows = {name: db.execute(f"select * from {name}").fetchall() for name in tables}
        return rows | {"redirects": db.execute("select url, target from redirects").fetchall()}


def schema(folder):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as db:
        return sorted(db.execute("select name, sql from sqlite_schema where sql is not null"))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
async def test_a_kill_at_any_statement_loses_nothing(make_host, old, env, tmp_path):
    assert run(env, "-c", KILLER, tmp_path / "data", program=[sys.executable]).stderr == ""
    killed = list(tmp_path.glob("killed*"))
    assert len(killed) > 50
    for folder in (tmp_path / "data", tmp_path / "new", *killed):
        async with make_host(data_dir=folder) as host:
            await host.store.archive.stats(Scope())
    assert schema(tmp_path / "data") == schema(tmp_path / "new")
    for folder in killed:
        assert contents(folder) == contents(tmp_path / "data")
        shutil.rmtree(folder)


@pytest.mark.parametrize("store", ["sqlite", "lancedb"])
async def test_stored_bytes_of_a_zip_answer_no_more(make_host, tmp_path, env, store):
    now = time.time()
    zipped = Page("https://a.test/a.docx", "a.docx", "PK\x03\x04\x14 word/weirs.xml", now, now + 99)
    async with make_host(store=store) as host:
        await host.store.archive.save(Scope(), zipped)
        await host.store.archive.save(Scope(), Page("https://a.test/b", "B", "PK weirs", now))
        assert len((await host.call("cache", {"query": "weirs"}))["results"]) == 2
    run(env, "export", str(tmp_path / "pages.jsonl"))
    with closing(sqlite3.connect(tmp_path / "data" / "ledger.sqlite")) as db:
        db.execute("pragma user_version = 2")

    async def check():
        async with make_host(store=store) as host:
            found = await host.call("cache", {"query": "weirs"})
            assert [row["url"] for row in found["results"]] == ["https://a.test/b"]
            error = await failure(host.call("fetch", {"url": zipped.url, "mode": "cache"}))
            assert error.reason == "cache_miss"
            assert len((await host.call("cache", {"history": zipped.url}))["history"]) == 1

    await check()
    shutil.rmtree(tmp_path / "data")
    run(env, "import", str(tmp_path / "pages.jsonl"))
    await check()
