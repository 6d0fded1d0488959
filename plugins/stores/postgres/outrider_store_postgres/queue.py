"""The queue, on PgQueuer. Only a process that works on it imports the engine."""

from collections.abc import Mapping, Sequence

from outrider import Host, Queue, Task

from .database import Database

_DEPTH = """select kind, count(*) from records
    where kind = any ($1) and due_at <= clock() and leased_until <= clock()
        and coalesce(expires_at > clock(), true)
    group by kind"""


class PostgresQueue(Queue):
    is_shared = True

    def __init__(self, host: Host, database: Database) -> None:
        self._host, self._database = host, database

    async def work(self, tasks: Sequence[Task]) -> None:
        from .queue_worker import Worker

        if taken := [task for task in tasks if task.at_once > 0]:
            await Worker(self._host, self._database, taken).work()

    async def depth(self, kinds: Sequence[str]) -> Mapping[str, int]:
        rows = await self._database.fetch(_DEPTH, list(kinds))
        return dict.fromkeys(kinds, 0) | {row["kind"]: row["count"] for row in rows}
