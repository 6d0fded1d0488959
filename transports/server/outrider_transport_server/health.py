"""`/health`: alive, and ready. Anyone may ask, so only the admin is told what is wrong."""

import math
import time
from contextlib import suppress

import anyio
from starlette.requests import Request
from starlette.responses import Response

from outrider import Host, Json, OutriderError

from .gate import caller_of
from .replies import json_reply

_REUSE_SECONDS = 2.0
_CHECK_SECONDS = 5.0


class Health:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._started = time.monotonic()
        self._checking = anyio.Lock()
        self._checked_at = -math.inf
        self._failure: OutriderError | None = None

    async def _check_store(self) -> OutriderError | None:
        try:
            with anyio.fail_after(_CHECK_SECONDS):
                await self._host.store.archive.check()
        except TimeoutError:
            message = f"The store did not answer within {_CHECK_SECONDS:g} s."
            return OutriderError("store_unavailable", message, "Run `outrider doctor`.", status=503)
        except OutriderError as error:
            # A server whose tools need no store is whole without one.
            return None if error.reason == "not_installed" else error
        return None

    async def _store_failure(self) -> OutriderError | None:
        async with self._checking:
            if time.monotonic() - self._checked_at >= _REUSE_SECONDS:
                self._failure = await self._check_store()
                self._checked_at = time.monotonic()
            return self._failure

    async def answer_alive(self, request: Request) -> Response:
        """It leaves the store alone: a restart of this process would not bring that back."""
        return json_reply({"alive": True})

    async def answer(self, request: Request) -> Response:
        host, failure = self._host, await self._store_failure()
        searxng = host.engines.get("searxng")
        browsers = [tier for tier in host.fetch_tiers.values() if tier.renders]
        reply: Json = {
            "status": "degraded" if host.plugins.problems else "healthy",
            "alive": True,
            "ready": failure is None,
            "searxng": "active" if searxng and not searxng.lacks() else "not_configured",
            "browsers": "not_initialized" if all(b.lacks() for b in browsers) else "ready",
            "cache": "active",
            "uptime_seconds": int(time.monotonic() - self._started),
        }
        if failure is None:
            return json_reply(reply)
        reply |= {"status": "down", "cache": "unavailable"}
        with suppress(OutriderError):
            if caller_of(request.scope).is_admin:
                reply |= failure.to_json()
        return json_reply(reply, 503)
