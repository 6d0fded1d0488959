"""What the suites of a store's parts share."""

from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import pytest

from ... import Batch, Host, Store, each_of
from .. import loopback_host

T = TypeVar("T")


async def whole(read: Callable[[str], Awaitable[Batch[T]]]) -> list[T]:
    return [item async for item in each_of(read)]


def files_with(folder: Path, text: str) -> list[Path]:
    return [
        file for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
    ]


@pytest.mark.anyio
class StorePart:
    """Set `name` to that of an installed store, or write `host`."""

    name: str

    def host(self, folder: Path) -> Host:
        """Hosts for one folder share a store, which starts empty."""
        return loopback_host(folder, store=self.name)

    @pytest.fixture
    def anyio_backend(self) -> str:
        return "asyncio"

    @pytest.fixture
    async def store(self, tmp_path: Path) -> AsyncIterator[Store]:
        async with self.host(tmp_path) as host:
            yield host.store

    @pytest.fixture
    async def twin(self, tmp_path: Path) -> AsyncIterator[Store]:
        """The same store, as another process sees it."""
        async with self.host(tmp_path) as host:
            yield host.store

    @pytest.fixture
    async def stranger(self, tmp_path_factory: pytest.TempPathFactory) -> AsyncIterator[Store]:
        async with self.host(tmp_path_factory.mktemp("stranger")) as host:
            yield host.store
