"""curl_cffi as an httpx transport, so that the host's client keeps the redirects and limits."""

import ssl
from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
import httpx
from curl_cffi import AsyncSession, CurlECode, CurlError, CurlOpt

from outrider import Guard, Route, proxy_error, proxy_refused, proxy_unreachable

# curl decodes the body, so these no longer describe it.
_OUTDATED = ("content-encoding", "content-length")
_NATIVE_STORE = 1 << 4  # CURLSSLOPT_NATIVE_CA: the certificate store of Windows or macOS.
_PROXY_IS_DOWN = (CurlECode.COULDNT_RESOLVE_PROXY, CurlECode.COULDNT_CONNECT)


class _Body(httpx.AsyncByteStream):
    def __init__(self, session: AsyncSession[Any], response: Any) -> None:
        self._session, self._response = session, response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_content():
                yield chunk
        except CurlError as error:
            raise httpx.ReadError(_cause(error)) from error

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._response.aclose()
            await self._session.close()


def _cause(error: CurlError) -> str:
    return str(error).partition(". See ")[0].removeprefix("Failed to perform, ")


def _headers(request: httpx.Request) -> dict[str, str | None]:
    headers: dict[str, str | None] = {k: v for k, v in request.headers.items() if k != "host"}
    if headers.get("sec-fetch-mode", "navigate") != "navigate":
        # curl adds the headers of a navigation, which a script's request never has.
        headers |= {"sec-fetch-user": None, "upgrade-insecure-requests": None}
    return headers


def _route_options(route: Route, port: int) -> dict[CurlOpt, Any]:
    if route.proxy:
        return {CurlOpt.PROXY: route.proxy, CurlOpt.NOPROXY: ""}
    pinned = ",".join(f"[{address}]" if ":" in address else address for address in route.addresses)
    # Whatever name curl reads from the URL, it can reach only the addresses that were checked.
    return {CurlOpt.RESOLVE: [f"*:{port}:{pinned}"], CurlOpt.NOPROXY: "*"}


def _trust_options() -> dict[CurlOpt, Any]:
    """Trust the system's certificates, for sites and for a proxy."""
    paths = ssl.get_default_verify_paths()
    options = {
        CurlOpt.SSL_OPTIONS: _NATIVE_STORE,
        CurlOpt.PROXY_SSL_OPTIONS: _NATIVE_STORE,
        CurlOpt.CAINFO: paths.cafile,
        CurlOpt.PROXY_CAINFO: paths.cafile,
        CurlOpt.CAPATH: paths.capath,
        CurlOpt.PROXY_CAPATH: paths.capath,
    }
    return {option: value for option, value in options.items() if value}


def _failure(error: CurlError, route: Route, host: str) -> Exception:
    if route.proxy and (error.code == CurlECode.PROXY or "CONNECT tunnel" in str(error)):
        return proxy_refused(route.proxy, host, _cause(error))
    if route.proxy and error.code in _PROXY_IS_DOWN:
        return proxy_unreachable(route.proxy)
    return httpx.ConnectError(_cause(error))


class CurlTransport(httpx.AsyncBaseTransport):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        name, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        route = await self._guard.route(
            url.scheme, name, port, trusted=request.extensions["trusted"]
        )
        session: AsyncSession[Any] = AsyncSession(
            impersonate="chrome",
            trust_env=False,
            curl_options=_route_options(route, port) | _trust_options(),
        )
        try:
            response = await session.request(
                cast("Any", request.method),
                str(url),
                headers=_headers(request),
                content=request.content or None,
                allow_redirects=False,
                accept_encoding="gzip, deflate, br, zstd",
                timeout=None,
                quote=False,
                stream=True,
            )
        except BaseException as error:
            with anyio.CancelScope(shield=True):
                await session.close()
            if isinstance(error, CurlError):
                raise _failure(error, route, name) from error
            raise
        headers = [
            (name.encode(), (value or "").encode())
            for name, value in response.headers.multi_items()
            if name.lower() not in _OUTDATED
        ]
        status = response.status_code
        reply = httpx.Response(status, headers=headers, stream=_Body(session, response))
        if route.proxy and (refusal := proxy_error(route.proxy, name, status, reply.headers)):
            await reply.aclose()
            raise refusal
        return reply
