import sqlite3
from contextlib import closing

import anyio
import pytest

from outrider import Scope
from outrider.testing.contracts import StoreContract
from support import failure


class TestSqlite(StoreContract):
    name = "sqlite"


class TestLanceBeforeItIsLoaded(StoreContract):
    name = "lancedb"


class TestLance(StoreContract):
    name = "lancedb"

    async def warm(self, store):
        await anyio.to_thread.run_sync(store._table, store._keywords)


@pytest.mark.anyio
async def test_a_newer_format_is_refused_untouched(make_host, tmp_path):
    async with make_host() as host:
        await host.store.stats(Scope())
    ledger = tmp_path / "data" / "ledger.sqlite"
    with closing(sqlite3.connect(ledger)) as db:
        db.execute("pragma user_version = 99")
    before = ledger.read_bytes()
    async with make_host() as host:
        assert (await failure(host.store.put("", "a", "b", {}))).reason == "store_too_new"
    assert ledger.read_bytes() == before
