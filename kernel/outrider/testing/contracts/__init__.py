"""Contract suites: subclass one in a pytest file, under a name that starts with `Test`."""

import pytest

pytest.register_assert_rewrite(
    *(f"{__name__}.{name}" for name in ("archive", "engine", "index", "records"))
)

from .archive import ArchiveContract  # noqa: E402
from .engine import EngineContract  # noqa: E402
from .index import IndexContract  # noqa: E402
from .records import RecordsContract  # noqa: E402


class StoreContract(ArchiveContract, IndexContract, RecordsContract):
    """All three parts of a store."""


__all__ = ["ArchiveContract", "EngineContract", "IndexContract", "RecordsContract", "StoreContract"]
