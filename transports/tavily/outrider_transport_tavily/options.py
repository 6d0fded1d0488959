"""Read a request's options: take, ignore or refuse each."""

from collections.abc import Mapping

from outrider import Json, OutriderError, invalid, prepare
from outrider.schema import record

# Credentials, billing and tuning.
_IGNORED = frozenset(
    {"api_key", "include_usage", "auto_parameters", "fetch_timeout", "cache_fallback", "use_cache"}
)


def unsupported(name: str, reason: str) -> OutriderError:
    return invalid(f"Outrider does not support {name}: {reason}.", "Leave it out.")


def read_options(body: Json, fields: Json, required: str, refused: Mapping[str, str]) -> Json:
    """`refused` has the reason for each option that may only be off."""
    for name, reason in refused.items():
        if body.get(name):
            raise unsupported(name, reason)
    given = {
        name: value
        for name, value in body.items()
        if name not in _IGNORED and name not in refused and value not in (None, "")
    }
    return prepare(record(**fields) | {"required": [required]}, given)


def with_warning(reply: Json, *warnings: str | None) -> Json:
    """Tavily has no such field, but a partial reply must say that it is."""
    warning = " ".join(filter(None, warnings))
    return reply | {"warning": warning} if warning else reply
