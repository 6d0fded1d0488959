"""The tools of an `outrider serve`, over its REST routes."""

import os
from collections.abc import Sequence
from typing import Any, Self
from urllib.parse import quote

import httpx

from ._errors import Json, OutriderError, invalid
from ._proxies import Proxies
from ._settings import Settings
from ._sockets import proxy_transport
from ._tls import tls_context
from ._urls import clean_url, host_of

# Longer than any tool's own deadline, which the server enforces.
_TIMEOUT = httpx.Timeout(700, connect=10)


class Remote:
    def __init__(self, server: str, token: str, channel: str) -> None:
        self._url = clean_url(server)
        headers = {
            "Authorization": token and f"Bearer {token.strip()}",
            "X-Outrider-Channel": channel,
        }
        proxy = Proxies(Settings()).for_url(self._url)
        self._client = httpx.AsyncClient(
            base_url=self._url,
            headers={name.encode(): value.encode() for name, value in headers.items() if value},
            timeout=_TIMEOUT,
            verify=tls_context(),
            transport=proxy_transport(proxy) if proxy else None,
            trust_env=False,
        )
        self._positional: dict[str, Sequence[str]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._client.aclose()

    async def positional(self, tool: str) -> Sequence[str]:
        if tool not in self._positional:
            listed = await self._send("GET", "/v1/tools")
            self._positional = {row["name"]: row["positional"] for row in listed}
        if tool not in self._positional:
            await self.call(tool, {})  # The server says why it is not listed.
        return self._positional.get(tool, ())

    async def call(self, tool: str, arguments: Json) -> Json:
        if any(isinstance(value, os.PathLike) for value in arguments.values()):
            raise invalid("A server reads no local file.", "Use an Outrider without `server`.")
        reply: Json = await self._send("POST", f"/v1/{quote(tool, safe='')}", arguments)
        return reply

    async def _send(self, method: str, path: str, body: Json | None = None) -> Any:
        try:
            request = self._client.build_request(method, path, json=body)
        except (TypeError, ValueError) as error:
            raise invalid(f"The arguments are not plain JSON values: {error}.") from None
        try:
            response = await self._client.send(request)
            reply = response.json()
            if response.is_success:
                return reply
            _, reason, message, hint = map(reply.pop, ("ok", "error_reason", "error", "hint"))
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            message = f"No Outrider answered at {host_of(self._url)} ({type(error).__name__})."
            hint = "Check the address, and that `outrider serve` runs there."
            raise OutriderError("server_unreachable", message, hint) from None
        raise OutriderError(reason, message, hint, status=response.status_code, details=reply)
