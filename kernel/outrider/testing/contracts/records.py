"""What every keeper of records must do."""

import anyio

from ... import Json, Record, Store
from .store import StorePart


def counted(value: Json | None) -> Json:
    return {"n": value["n"] + 1 if value else 1}


class RecordsContract(StorePart):
    async def test_no_update_is_lost(self, store: Store, twin: Store) -> None:
        async with anyio.create_task_group() as group:
            for records in [store.records, twin.records] * 10:
                group.start_soon(records.update, "", "n", "k", counted)
        assert await store.records.get("", "n", "k") == {"n": 20}

    async def test_a_write_checks_the_version_and_may_be_repeated(self, store: Store) -> None:
        records, first, second = (
            store.records,
            Record("", "n", "k", {}, 5),
            Record("", "n", "k", {}, 6),
        )
        assert [await records.write(first, 0) for _ in range(2)] == [True, True]
        assert not await records.write(second, 0)
        assert not await records.delete("", "n", "k", expected=6)
        assert await records.read("", "n", "k") == first
        assert await records.write(second, 5)
        assert [await records.delete("", "n", "k", expected=6) for _ in range(2)] == [True, True]
        assert not await records.write(first, 6)

    async def test_owners_kinds_and_caches(self, store: Store) -> None:
        records = store.records
        await records.put("", "n", "z", {"n": 1})
        await records.put("guest", "n", "z", {"n": 2})
        await records.put("", "n", "cached", {"n": 3}, ttl=60)
        await records.put("", "n", "expired", {"n": 4}, ttl=-1)
        await records.put("", "m", "z", {"n": 5})
        await records.put("", "n", "z", {"n": 0})
        assert [value["n"] for value in await records.values(None, "n")] == [0, 2, 3]
        assert await records.update("", "n", "expired", counted, ttl=60) == {"n": 1}
        await records.forget("", caches=True)
        await records.forget("", "m")
        assert [(r.owner, r.key) for r in (await records.scan(None, None)).items] == [
            ("", "z"),
            ("guest", "z"),
        ]
        await records.forget("guest")
        assert await records.values(None, "n") == [{"n": 0}]

    async def test_a_long_list_comes_whole(self, store: Store) -> None:
        values = [{"n": number} for number in range(1001)]
        for value in values:
            await store.records.put("", "n", str(value), value)
        assert await store.records.values("", "n") == values

    async def test_what_is_due_is_shared_among_owners(self, store: Store) -> None:
        times = {
            ("guest", "a"): 1,
            ("guest", "b"): 2,
            ("guest", "c"): 3,
            ("", "d"): 4,
            ("", "e"): 99,
        }
        for (owner, key), due_at in times.items():
            await store.records.write(Record(owner, "job", key, {}, 1, due_at), 0)
        await store.records.put("", "job", "never", {})
        assert [record.key for record in await store.records.due("job", 10, 2)] == ["a", "b", "d"]

    async def test_a_lease_has_one_holder_until_it_ends(self, store: Store, twin: Store) -> None:
        ours, theirs, job = store.records, twin.records, ("", "job", "a")
        assert not await ours.lease(*job, "us", 60)
        await ours.write(Record(*job, {}, 1, due_at=1), 0)
        assert [await ours.lease(*job, "us", 60) for _ in range(2)] == [True, True]
        await ours.write(Record(*job, {}, 2, due_at=2), 1)
        await theirs.release(*job, "them")
        assert not await theirs.lease(*job, "them", 60)
        assert await theirs.due("job", 10, 1) == []
        await ours.release(*job, "us")
        assert await theirs.lease(*job, "them", -1)
        assert len(await ours.due("job", 10, 1)) == 1
        assert await ours.lease(*job, "us", 60)
