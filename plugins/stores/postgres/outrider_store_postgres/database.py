"""The database: its pool of connections, and its transactions."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import asyncpg

from outrider import Host, OutriderError

from . import DATABASE_CONNECTIONS, DATABASE_URL, migrations
from .failures import bad_url, explain, is_lost, location_of

_CONNECT_SECONDS = 4
_ACQUIRE_SECONDS = 20
_STATEMENT_SECONDS = 30
_CLOSE_SECONDS = 2
_FEWEST_CONNECTIONS = 4
_SESSION = {
    "application_name": "outrider",
    # A writer that waited for a lock must then see what its holder wrote.
    "default_transaction_isolation": "read committed",
    # A machine that vanishes must not keep its locks.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    # Compiling takes longer than any of these statements.
    "jit": "off",
}


async def _keep_session(db: asyncpg.Connection) -> None:
    """Spare the round trip of a reset: nothing here changes a session beyond a transaction."""


class Database:
    """Get it with `host.shared(Database)`. The schema is made on first use."""

    def __init__(self, host: Host) -> None:
        self._settings = host.settings
        self._pool: asyncpg.Pool | None = None
        self._session = dict(_SESSION)
        self._opener = anyio.Lock()
        self._failure: OutriderError | None = None
        host.on_close(self._close)

    @property
    def location(self) -> str:
        return location_of(self._settings[DATABASE_URL])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if failure := explain(error, self.location):
                raise failure from error
            raise

    async def _connect(self, *_: object, **options: Any) -> asyncpg.Connection:
        url = self._settings[DATABASE_URL]
        location_of(url)
        try:
            return await asyncpg.connect(
                url, timeout=_CONNECT_SECONDS, server_settings=self._session, **options
            )
        except OSError:
            raise  # A bad certificate is a ValueError too.
        except (ValueError, IndexError, OverflowError):
            raise bad_url() from None  # The driver's words may quote the password.

    async def _open(self) -> asyncpg.Pool:
        with self._explained():
            db = await self._connect()
            try:
                self._session["search_path"] = await migrations.prepare(db, self.location)
            finally:
                db.terminate()
        size = max(self._settings[DATABASE_CONNECTIONS], _FEWEST_CONNECTIONS)
        return await asyncpg.create_pool(
            min_size=0, max_size=size, connect=self._connect, reset=_keep_session
        )

    async def pool(self) -> asyncpg.Pool:
        if self._pool is not None:
            return self._pool
        earlier = self._failure
        async with self._opener:
            if self._pool is not None:
                return self._pool
            # Those who waited for an attempt share its failure, or the last would wait for all.
            if self._failure and self._failure is not earlier:
                raise self._failure
            try:
                self._pool = await self._open()
            except OutriderError as error:
                self._failure = error
                raise
            return self._pool

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[asyncpg.Connection]:
        pool = await self.pool()
        with self._explained():
            async with pool.acquire(timeout=_ACQUIRE_SECONDS) as db:
                try:
                    yield db
                except Exception as error:
                    if is_lost(error) or isinstance(error, TimeoutError):
                        # What ended this connection has probably ended the idle ones.
                        _drop(db)
                        await pool.expire_connections()
                    raise

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[asyncpg.Connection]:
        async with self.connection() as db:
            try:
                async with db.transaction():
                    yield db
            except anyio.get_cancelled_exc_class():
                _drop(db)  # A cancelled task cannot wait for a rollback.
                raise

    async def fetch(self, sql: str, *values: object) -> list[asyncpg.Record]:
        """Run one statement that is safe to repeat, as it is if its connection proves dead."""
        try:
            return await self._fetch(sql, values)
        except OutriderError as error:
            if error.__cause__ is None or not is_lost(error.__cause__):
                raise
        return await self._fetch(sql, values)

    async def _fetch(self, sql: str, values: tuple[object, ...]) -> list[asyncpg.Record]:
        async with self.connection() as db:
            return list(await db.fetch(sql, *values, timeout=_STATEMENT_SECONDS))

    async def _close(self) -> None:
        if self._pool is not None:
            with anyio.move_on_after(_CLOSE_SECONDS), suppress(OSError, asyncpg.InterfaceError):
                await self._pool.close()
            self._pool.terminate()


def _drop(db: asyncpg.Connection) -> None:
    with suppress(asyncpg.InterfaceError):  # The pool has already taken a closed one back.
        db.terminate()
