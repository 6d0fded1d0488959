"""curl_cffi as an httpx transport, so that the host's client keeps the redirects and limits."""

from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
import httpx
from curl_cffi import AsyncSession, CurlError, CurlOpt

from outrider import Guard

# curl decodes the body, so these no longer describe it.
_OUTDATED = ("content-encoding", "content-length")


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


class CurlTransport(httpx.AsyncBaseTransport):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        name, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        addresses = await self._guard.resolve(name, port, trusted=request.extensions["trusted"])
        pinned = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        # Whatever name curl reads from the URL, it can reach only the addresses that were checked.
        options = {CurlOpt.RESOLVE: [f"*:{port}:{pinned}"], CurlOpt.NOPROXY: "*"}
        session: AsyncSession[Any] = AsyncSession(impersonate="chrome", curl_options=options)
        try:
            response = await session.request(
                cast("Any", request.method),
                str(url),
                headers={k: v for k, v in request.headers.items() if k != "host"},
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
                raise httpx.ConnectError(_cause(error)) from error
            raise
        headers = [
            (name.encode(), (value or "").encode())
            for name, value in response.headers.multi_items()
            if name.lower() not in _OUTDATED
        ]
        return httpx.Response(
            response.status_code, headers=headers, stream=_Body(session, response)
        )
