"""A SOCKS5 proxy on loopback, through which every connection of a browser passes the guard."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import AnyByteReceiveStream, AnyByteStream, SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from outrider import Guard, OutriderError

from .upstream import connect

_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED, _REFUSED = (bytes([5, code, 0, 1, 0, 0, 0, 0, 0, 0]) for code in (0, 2))
_CONNECT, _IPV4, _NAME = 1, 1, 3
_MAX_BYTES = 150 * 2**20
_HANGUPS = (
    OSError,
    UnicodeError,
    anyio.EndOfStream,
    anyio.IncompleteRead,
    anyio.DelimiterNotFound,
    anyio.BrokenResourceError,
)


class Proxy:
    """Without a guard it refuses everything."""

    def __init__(self, guard: Guard | None, *, metered: bool = True) -> None:
        self._guard = guard
        self._allowance = _MAX_BYTES if metered else float("inf")
        self.url = ""
        self.failures: dict[tuple[str, int], OutriderError] = {}

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
        self.url = f"socks5://127.0.0.1:{listener.extra(SocketAttribute.local_port)}"
        failure = None
        async with listener, anyio.create_task_group() as group:
            group.start_soon(listener.serve, self._serve)
            try:
                yield
            except Exception as error:  # Raised here, it would reach the caller inside a group.
                failure = error
            group.cancel_scope.cancel()
        if failure:
            raise failure

    async def _serve(self, client: SocketStream) -> None:
        with suppress(*_HANGUPS):
            async with client:
                incoming = BufferedByteReceiveStream(client)
                await incoming.receive_exactly((await incoming.receive_exactly(2))[1])
                await client.send(_NO_AUTHENTICATION)
                _, command, _, kind = await incoming.receive_exactly(4)
                if kind == _NAME:
                    size = (await incoming.receive_exactly(1))[0]
                    host = (await incoming.receive_exactly(size)).decode()
                else:
                    family, size = (socket.AF_INET, 4) if kind == _IPV4 else (socket.AF_INET6, 16)
                    host = socket.inet_ntop(family, await incoming.receive_exactly(size))
                port = int.from_bytes(await incoming.receive_exactly(2))
                if command != _CONNECT or self._guard is None:
                    await client.send(_REFUSED)
                    return
                await client.send(_GRANTED)
                try:
                    site = await connect(self._guard, host.strip("[]"), port, incoming)
                except OutriderError as error:
                    self.failures[host, port] = error
                    return
                async with site, anyio.create_task_group() as group:
                    group.start_soon(self._pump, incoming, site, group.cancel_scope)
                    group.start_soon(self._pump, site, client, group.cancel_scope)

    async def _pump(
        self, source: AnyByteReceiveStream, sink: AnyByteStream, both: anyio.CancelScope
    ) -> None:
        with suppress(*_HANGUPS):
            while self._allowance > 0:
                chunk = await source.receive()
                self._allowance -= len(chunk)
                await sink.send(chunk)
        both.cancel()

    @property
    def exhausted(self) -> bool:
        return self._allowance <= 0
