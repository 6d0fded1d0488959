"""Open the connection that a browser asked for: to the site itself, or through the user's proxy."""

from contextlib import AsyncExitStack, suppress
from email.parser import BytesHeaderParser
from urllib.parse import unquote, urlsplit

import anyio
from anyio.abc import AnyByteStream
from anyio.streams.buffered import BufferedByteReceiveStream, BufferedByteStream
from anyio.streams.tls import TLSStream
from python_socks import ProxyError, ProxyType
from python_socks.async_.anyio.v2 import Proxy as Tunnel

from outrider import (
    Guard,
    OutriderError,
    proxy_error,
    proxy_refused,
    proxy_unreachable,
    split_credentials,
    tls_context,
)

_TLS_HANDSHAKE = b"\x16"
_END_OF_HEAD = b"\r\n\r\n"
_MAX_HEAD = 2**18
_CONNECT_SECONDS = 8


async def connect(
    guard: Guard, host: str, port: int, browser: BufferedByteReceiveStream
) -> AnyByteStream:
    """SOCKS names no scheme, on which the proxy depends, so the browser's first bytes tell it."""
    opening = await browser.receive_exactly(1)
    scheme = "https" if opening == _TLS_HANDSHAKE else "http"
    route = await guard.route(scheme, host, port)
    if route.proxy is None:
        site = await _direct(host, port, list(route.addresses))
    elif scheme == "https" or route.proxy.startswith("socks"):
        site = await _tunnel(route.proxy, host, port)
    else:
        head = opening + await browser.receive_until(_END_OF_HEAD, _MAX_HEAD)
        if b"\r\nupgrade: websocket" in head.lower():
            site, opening = await _tunnel(route.proxy, host, port), head + _END_OF_HEAD
        else:
            # Most proxies tunnel to port 443 alone, and want plain requests forwarded.
            return await _forward(head, route.proxy, host, port)
    await site.send(opening)
    return site


async def _direct(host: str, port: int, addresses: list[str]) -> AnyByteStream:
    for address in sorted(addresses, key=lambda address: ":" in address):
        with suppress(OSError), anyio.move_on_after(_CONNECT_SECONDS):
            return await anyio.connect_tcp(address, port)
    message = f"{host} could not be read: it accepts no connection."
    raise OutriderError("fetch_failed", message, "Check the address.")


async def _tunnel(proxy: str, host: str, port: int) -> AnyByteStream:
    parts = urlsplit(proxy)
    tunnel = Tunnel(
        ProxyType.SOCKS5 if parts.scheme == "socks5h" else ProxyType.HTTP,
        parts.hostname or "",
        parts.port or 0,
        unquote(parts.username or ""),
        unquote(parts.password or ""),
        rdns=True,
        proxy_ssl=tls_context() if parts.scheme == "https" else None,
    )
    try:
        return (await tunnel.connect(host, port)).anyio_stream
    except ProxyError as error:
        raise proxy_refused(proxy, host, str(error)) from None
    except OSError:
        raise proxy_unreachable(proxy) from None


async def _to_proxy(proxy: str) -> AnyByteStream:
    parts = urlsplit(proxy)
    try:
        stream = await anyio.connect_tcp(parts.hostname or "", parts.port or 0)
        if parts.scheme == "http":
            return stream
        return await TLSStream.wrap(
            stream, hostname=parts.hostname, ssl_context=tls_context(), standard_compatible=False
        )
    except OSError:
        raise proxy_unreachable(proxy) from None


async def _forward(head: bytes, proxy: str, host: str, port: int) -> AnyByteStream:
    async with AsyncExitStack() as on_failure:
        stream = await on_failure.enter_async_context(BufferedByteStream(await _to_proxy(proxy)))
        await stream.send(_forwarded(head, proxy, host, port))
        # The browser would take the proxy's own error for the site's.
        if head.startswith(b"GET "):
            answer = await stream.receive_until(_END_OF_HEAD, _MAX_HEAD)
            status_line, _, fields = answer.partition(b"\r\n")
            parsed = BytesHeaderParser().parsebytes(fields).items()
            headers = {name.lower(): str(value) for name, value in parsed}
            status = int(status_line[9:12]) if status_line[9:12].isdigit() else 0
            if refusal := proxy_error(proxy, host, status, headers):
                raise refusal
            rest = await stream.receive_exactly(len(stream.buffer))
            stream.feed_data(answer + _END_OF_HEAD + rest)
        on_failure.pop_all()
    return stream


def _forwarded(head: bytes, proxy: str, host: str, port: int) -> bytes:
    """Rewrite a request for a proxy. The connection ends with it, so no later one needs this."""
    first, *headers = head.split(b"\r\n")
    method, _, target = first.partition(b" ")
    name = f"[{host}]" if ":" in host else host
    origin = f"http://{name}" if port == 80 else f"http://{name}:{port}"
    lines = [b"%b %b%b" % (method, origin.encode(), target), b"Connection: close"]
    lines += [line for line in headers if not line.lower().startswith(b"connection:")]
    if credentials := split_credentials(proxy)[1]:
        lines.append(f"Proxy-Authorization: {credentials['authorization']}".encode())
    return b"\r\n".join(lines) + _END_OF_HEAD
