"""Say why a connection failed, and what mends that."""

import os
import ssl
from collections.abc import Iterator

import anyio
import httpx

from ._errors import ConnectionDroppedError, OutriderError
from ._proxies import proxy_address

# OpenSSL's codes for a certificate that is not yet valid, expired, or for another name or address.
_FAULTS_OF_THE_SITE = (9, 10, 62, 64)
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


def _certificate_hint(error: ssl.SSLCertVerificationError) -> str:
    if getattr(error, "verify_code", 0) in _FAULTS_OF_THE_SITE:
        return "Check the address and this machine's clock; or else the site must mend it."
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
        except OSError:
            return f"SSL_CERT_FILE names {file}, which is missing or not a PEM file."
    return (
        "If your network or the site has its own authority, add it to the system's certificates, "
        "or to the PEM file that SSL_CERT_FILE names."
    )


def suspect_proxy(proxy: str | None) -> str:
    """A proxy that speaks another protocol than its address says looks like a broken site."""
    if proxy is None:
        return ""
    return f" It went through the proxy {proxy_address(proxy)}: is that its right scheme and port?"


def explain(host: str, error: Exception, proxy: str | None) -> OutriderError:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            why = getattr(cause, "verify_message", str(cause)).rstrip(".")
            message = f"The certificate of {host} is not trusted: {why}."
            return OutriderError("fetch_failed", message, _certificate_hint(cause))
    message = f"{host} could not be read: {str(error).rstrip('.') or 'it cut the connection'}."
    hint = f"Check the address, and that the site is up.{suspect_proxy(proxy)}"
    dropped = any(isinstance(cause, _DROPS) for cause in _causes(error))
    kind = ConnectionDroppedError if dropped else OutriderError
    return kind("fetch_failed", message, hint)
