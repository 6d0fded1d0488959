"""Say why a connection failed, and what mends that."""

import ssl
from collections.abc import Iterator

import anyio
import httpx

from ._errors import ConnectionDroppedError, OutriderError

_DROPS = (
    ConnectionResetError,
    ssl.SSLEOFError,
    anyio.BrokenResourceError,
    anyio.EndOfStream,
    httpx.ReadError,
    httpx.WriteError,
    httpx.RemoteProtocolError,
)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def is_tls_failure(error: BaseException) -> bool:
    """Say whether a connection was made, and its handshake failed."""
    return any(isinstance(cause, (ssl.SSLError, *_DROPS)) for cause in _causes(error))


def explain(host: str, error: Exception) -> OutriderError:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            why = getattr(cause, "verify_message", str(cause)).rstrip(".")
            message = f"The certificate of {host} is not trusted: {why}."
            hint = (
                "If your network or the site has its own authority, add it to the system's "
                "certificates, or name its file in SSL_CERT_FILE."
            )
            return OutriderError("fetch_failed", message, hint)
    message = f"{host} could not be read: {str(error).rstrip('.') or 'it cut the connection'}."
    dropped = any(isinstance(cause, _DROPS) for cause in _causes(error))
    kind = ConnectionDroppedError if dropped else OutriderError
    return kind("fetch_failed", message, "Check the address, and that the site is up.")
