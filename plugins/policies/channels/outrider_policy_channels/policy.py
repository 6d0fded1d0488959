"""What a channel's calls may do."""

import hmac
import math
import time

from outrider import Grant, Host, Json, OutriderError, Policy, Tool, content_hash

from . import deletion, records

_WEB = "web"
_WINDOW = 60.0


class ChannelPolicy(Policy):
    name = "channels"

    def __init__(self, host: Host) -> None:
        self._host = host

    async def channel_of(self, token: str) -> str | None:
        if not token.startswith(records.TOKEN_PREFIX):
            return None
        digest = content_hash(token)
        for channel in await self._host.store.records.values(records.OWNER, records.KIND):
            if hmac.compare_digest(channel["token_hash"], digest):
                return str(channel["id"])
        message = "That channel token was revoked, or never issued."
        raise OutriderError("unauthorized", message, "Ask the admin for a new one.", status=401)

    async def grant(self, channel: str) -> Grant:
        found = await records.find(self._host, channel)
        tools = frozenset(found["tools"])
        return Grant(
            found["owner"],
            tools,
            online=_WEB in tools,
            always_counted=[_WEB],
            token_hash=found["token_hash"],
        )

    async def release(self, channel: str, owner: str) -> None:
        try:
            await deletion.erase_if_deleted(self._host, channel, owner)
        except OutriderError as error:
            self._host.log("info", "erasing waits for the next sweep", error=error.reason)

    async def charge(self, channel: str, tool: Tool) -> None:
        limit = (await records.find(self._host, channel))["web_tools_rate_limit"]

        def count(record: Json | None) -> Json:
            now = time.time()
            # A server whose clock is ahead notes calls that lie in the future here.
            calls = sorted(at for at in (record or {}).get("calls", []) if abs(now - at) < _WINDOW)
            if len(calls) >= limit:
                wait = math.ceil(calls[-limit] + _WINDOW - now)
                raise OutriderError(
                    "too_many_requests",
                    f"This channel may make {limit} web calls a minute.",
                    f"Wait {wait} s, or ask the admin to raise web_tools_rate_limit.",
                    status=429,
                    details={"retry_after": wait},
                )
            return {"calls": [*calls, now]}

        # In the store, so that every process counts against one limit.
        if limit:
            await self._host.store.records.update(
                records.OWNER, records.PACE, channel, count, _WINDOW
            )
