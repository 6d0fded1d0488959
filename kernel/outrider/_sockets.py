"""An httpx transport that connects only to addresses that the guard has passed."""

import ssl
from collections.abc import Iterable
from functools import cache
from typing import Any

import httpcore
import httpx

from ._guard import Guard

_SECONDS_PER_ADDRESS = 4.0


class _GuardedBackend(httpcore.AnyIOBackend):
    def __init__(self, guard: Guard, trusted: bool) -> None:
        self._guard = guard
        self._trusted = trusted

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        addresses = await self._guard.resolve(host, port, trusted=self._trusted)
        # IPv4 first: a broken IPv6 route is common, and would cost a timeout on every connection.
        *others, last = sorted(addresses, key=lambda address: ":" in address)
        for address in others:
            try:
                return await super().connect_tcp(address, port, _SECONDS_PER_ADDRESS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout)


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class GuardedTransport(httpx.AsyncHTTPTransport):
    def __init__(self, guard: Guard, *, trusted: bool) -> None:
        # httpx has no argument for httpcore's network backend, so the pool is built here.
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=_tls_context(),
            max_connections=200,
            max_keepalive_connections=20,
            keepalive_expiry=15,
            network_backend=_GuardedBackend(guard, trusted),
        )
