"""The settings of the pool."""

from outrider import Setting

ENGINES: Setting[tuple[str, ...]] = Setting(
    "ENGINES", (), "Engines to use in place of the default set; no other is asked."
)
ENGINE_TIMEOUT = Setting("ENGINE_TIMEOUT", 8.0, "Seconds to wait for an engine.")


def url_setting(engine: str) -> Setting[str]:
    name = f"{engine.upper().replace('-', '_')}_URL"
    return Setting(name, "", f"Replaces the origin of the endpoints of {engine}.")
