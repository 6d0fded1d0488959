"""PgQueuer's way to the database. It waits through an outage, which would end PgQueuer's loop."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

import anyio
from pgqueuer.core.tm import TaskManager
from pgqueuer.ports.driver import NotifyCallback

from outrider import Host, OutriderError

from .database import Database

T = TypeVar("T")
_RETRY_SECONDS = 1.0
# A server that vanishes closes no connection.
_STATEMENT_SECONDS = 10.0


class Driver:
    def __init__(self, host: Host, database: Database) -> None:
        self._host, self._database = host, database
        self.shutdown = asyncio.Event()
        self.tm = TaskManager()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for listener in self.tm.tasks:
            listener.cancel()
        await self.tm.gather_tasks()

    async def _retried(self, use: Callable[[Any], Awaitable[T]]) -> T:
        while True:
            try:
                async with self._database.connection() as db:
                    return await use(db)
            except OutriderError as error:
                if self.shutdown.is_set():
                    raise
                self._host.log("info", "tasks wait for the store", error=error.message)
            with anyio.move_on_after(_RETRY_SECONDS):
                await self.shutdown.wait()

    async def fetch(self, query: str, *args: object) -> list[dict[str, Any]]:
        rows = await self._retried(lambda db: db.fetch(query, *args, timeout=_STATEMENT_SECONDS))
        return [dict(row) for row in rows]

    async def execute(self, query: str, *args: object) -> str:
        tag = await self._retried(lambda db: db.execute(query, *args, timeout=_STATEMENT_SECONDS))
        return str(tag)

    async def notify(self, channel: str, payload: str) -> None:
        await self.execute("select pg_notify($1, $2)", channel, payload)

    async def add_listener(self, channel: str, callback: NotifyCallback) -> None:
        async def listen(db: Any) -> None:
            lost = asyncio.Event()

            def on_loss(connection: object) -> None:
                lost.set()

            def on_notice(connection: object, pid: int, channel: str, payload: str) -> None:
                callback(payload)

            db.add_termination_listener(on_loss)
            await db.add_listener(channel, on_notice)
            try:
                await lost.wait()
            finally:
                if not lost.is_set():
                    db.terminate()  # The pool must not lend a connection that listens.

        async def keep_listening() -> None:
            while not self.shutdown.is_set():
                await self._retried(listen)

        self.tm.add(asyncio.create_task(keep_listening()))
