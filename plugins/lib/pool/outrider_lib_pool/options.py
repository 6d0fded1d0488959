"""The settings of the pool."""

from collections.abc import Iterable

from outrider import Host, Setting

ENGINES: Setting[tuple[str, ...]] = Setting(
    "ENGINES", (), "Engines to use in place of the default set; no other is asked."
)
ENGINE_TIMEOUT = Setting("ENGINE_TIMEOUT", 8.0, "Seconds to wait for an engine.")


def url_setting(engine: str) -> Setting[str]:
    name = f"{engine.upper().replace('-', '_')}_URL"
    return Setting(name, "", f"Replaces the origin of the endpoints of {engine}.")


def engine_names(entries: Iterable[str]) -> list[str]:
    return list(
        dict.fromkeys(" ".join(entries).lower().replace("-", "_").replace(",", " ").split())
    )


def allowed_engines(host: Host) -> list[str]:
    """Empty if the operator has not narrowed them."""
    return engine_names(host.settings[ENGINES])
