"""The names of engines, as people list them."""

from collections.abc import Iterable

from outrider import Host

from ..settings import ENGINES


def engine_names(entries: Iterable[str]) -> list[str]:
    return list(
        dict.fromkeys(" ".join(entries).lower().replace("-", "_").replace(",", " ").split())
    )


def allowed_engines(host: Host) -> list[str]:
    """Empty if the operator has not narrowed them."""
    return engine_names(host.settings[ENGINES])
