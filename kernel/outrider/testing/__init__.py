"""For plugin authors: a web on loopback, a host that uses it, and the contract suites.

The suites, in `outrider.testing.contracts`, need pytest.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import Caller, Host, Json, Settings
from ._web import Answer, Seen, Web, article

__all__ = ["Answer", "Seen", "Web", "article", "loopback_host"]


async def _only_localhost(host: str, port: int) -> Sequence[str]:
    return ["127.0.0.1"] if host == "localhost" else []


class _LoopbackHost(Host):
    async def call(
        self, name: str, arguments: Mapping[str, Any], *, channel: str = "", **options: Any
    ) -> Json:
        """Call as the user, in `channel`, unless a `caller` is given."""
        options.setdefault("caller", Caller.user(channel))
        return await super().call(name, arguments, **options)


def loopback_host(
    folder: Path,
    plugins: Mapping[str, object] | None = None,
    *,
    installed: bool = True,
    **settings: object,
) -> Host:
    """Return a host that ignores the environment, uses no models and resolves no public name.

    Unlike any other host, it takes a call that names no caller as the user's.
    """
    usual = {
        "data_dir": folder,
        "allow_private": "127.0.0.1",
        "reranker": "none",
        "embedder": "none",
        "crawl_delay_ms": 0,
    }
    given = Settings(usual | settings, environ={})
    return _LoopbackHost(given, plugins, installed=installed, resolver=_only_localhost)
