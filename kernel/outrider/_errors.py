"""The one error type that every transport knows how to show."""

from typing import Any

Json = dict[str, Any]


class OutriderError(Exception):
    """A failure with a stable `reason`, prose, a remedy and the fitting HTTP status."""

    def __init__(
        self,
        reason: str,
        message: str,
        hint: str = "",
        *,
        status: int = 502,
        details: Json | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.hint = hint
        self.status = status
        self.details = details or {}

    def to_json(self) -> Json:
        head = {"ok": False, "error": self.message, "error_reason": self.reason, "hint": self.hint}
        return head | self.details


class AddressRefusedError(OutriderError):
    """We will not connect there, by any tier."""


class ConnectionDroppedError(OutriderError):
    """The site took the connection and cut it, as some do to clients that are not browsers."""


def invalid(message: str, hint: str = "Correct the argument and call again.") -> OutriderError:
    """Return the error for a caller's mistake."""
    return OutriderError("invalid_input", message, hint, status=400)


def first_error(error: BaseException) -> BaseException:
    """Return the first real error inside the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
