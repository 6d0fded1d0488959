import sqlite3
import sys
from contextlib import closing

import pytest

from outrider import Scope
from outrider.testing.contracts import StoreContract
from support import failure, run


class TestSqlite(StoreContract):
    name = "sqlite"


class TestLance(StoreContract):
    name = "lancedb"


IDLE_STORE = """
import sys
from pathlib import Path
from outrider import Archive, Index, Records, Store, hookimpl
from outrider.testing import contracts, loopback_host

async def nothing(*args, **named):
    return None

def idle(part):
    own = [name for name, value in vars(part).items() if callable(value) and name[0] != "_"]
    return type("Idle", (part,), dict.fromkeys(own, nothing) | {"holds_vectors": True})()

class IdleStore(Store):
    name = "idle"
    archive, index, records = map(idle, (Archive, Index, Records))

@hookimpl
def stores():
    return [IdleStore()]

class TestIdle(contracts.StoreContract):
    def host(self, folder):
        return loopback_host(folder, {"idle": sys.modules[__name__]}, installed=False)
"""

BROKEN_LANCE = """
import lancedb.table, pytest
from outrider.testing import contracts

@pytest.fixture(autouse=True)
def broken(monkeypatch):
    monkeypatch.setattr(lancedb.table.LanceTable, "search", lambda *a, **k: 1 / 0)

class TestBroken(contracts.IndexContract):
    name = "lancedb"
"""


@pytest.mark.parametrize("suite", [IDLE_STORE, BROKEN_LANCE], ids=["idle", "broken lance"])
def test_no_test_of_a_suite_passes_on_a_part_that_does_not_work(env, tmp_path, suite):
    (tmp_path / "test_it.py").write_text(suite)
    done = run(env, "-q", "--tb=no", program=[sys.executable, "-m", "pytest"], cwd=tmp_path)
    summary = done.stdout.splitlines()[-1]
    assert "failed" in summary
    assert "passed" not in summary


@pytest.mark.anyio
async def test_a_newer_format_is_refused_untouched(make_host, tmp_path):
    async with make_host() as host:
        await host.store.archive.stats(Scope())
    ledger = tmp_path / "data" / "ledger.sqlite"
    with closing(sqlite3.connect(ledger)) as db:
        db.execute("pragma user_version = 99")
    before = ledger.read_bytes()
    async with make_host() as host:
        assert (await failure(host.store.records.put("", "a", "b", {}))).reason == "store_too_new"
    assert ledger.read_bytes() == before
