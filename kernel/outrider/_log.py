"""Structured logs, on stderr only."""

import sys
from functools import cached_property
from typing import Any

from ._settings import bad_setting

LEVELS = ("debug", "info", "warning", "error")


class Log:
    """Imports structlog with the first line that passes the level: most commands log nothing."""

    def __init__(self, level: str) -> None:
        level = {"warn": "warning"}.get(level.lower(), level.lower())
        if level not in LEVELS:
            raise bad_setting(f"LOG_LEVEL must be one of {', '.join(LEVELS)}, not {level!r}.")
        self._shown = LEVELS[LEVELS.index(level) :]

    @cached_property
    def _logger(self) -> Any:
        import structlog
        from structlog import processors

        return structlog.wrap_logger(
            structlog.PrintLogger(sys.stderr),
            processors=[
                processors.add_log_level,
                processors.TimeStamper(fmt="iso"),
                processors.format_exc_info,
                processors.LogfmtRenderer(key_order=["timestamp", "level", "event"]),
            ],
        )

    def __call__(self, level: str, event: str, **fields: object) -> None:
        if level in self._shown:
            getattr(self._logger, level)(event, **fields)
