"""For plugin authors: a web on loopback, a host that uses it, and the contract suites.

The suites, in `outrider.testing.contracts`, need pytest.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import Host, Settings
from ._web import Answer, Seen, Web, article

__all__ = ["Answer", "Seen", "Web", "article", "loopback_host"]


async def _only_localhost(host: str, port: int) -> Sequence[str]:
    return ["127.0.0.1"] if host == "localhost" else []


def loopback_host(
    folder: Path,
    plugins: Mapping[str, object] | None = None,
    *,
    installed: bool = True,
    **settings: object,
) -> Host:
    """Return a host that ignores the environment, uses no models and resolves no public name."""
    usual = {
        "data_dir": folder,
        "allow_private": "127.0.0.1",
        "reranker": "none",
        "embedder": "none",
        "crawl_delay_ms": 0,
    }
    given = Settings(usual | settings, environ={})
    return Host(given, plugins, installed=installed, resolver=_only_localhost)
