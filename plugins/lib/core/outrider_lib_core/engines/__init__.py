"""Which engines to ask, how to ask them politely, and how healthy each is."""

from . import providers
from .health import health_of, reset_health
from .names import allowed_engines, engine_names
from .outcome import EngineOutcome, ask, probe, tidy
from .selection import choose

__all__ = [
    "EngineOutcome",
    "allowed_engines",
    "ask",
    "choose",
    "engine_names",
    "health_of",
    "probe",
    "providers",
    "reset_health",
    "tidy",
]
