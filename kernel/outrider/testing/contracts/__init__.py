"""Contract suites: subclass one in a pytest file, under a name that starts with `Test`."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.engine", f"{__name__}.store")

from .engine import EngineContract  # noqa: E402
from .store import StoreContract  # noqa: E402

__all__ = ["EngineContract", "StoreContract"]
