"""The optional language model: what the plugins of its providers share."""

from collections.abc import Awaitable, Callable
from typing import Any

from outrider import Host, OutriderError, Reply, Request, compact

from .settings import LLM_TIMEOUT

_CAUSES = {
    401: "its key was refused",
    403: "its key was refused",
    404: "it has no such model",
    413: "the request is too large for it, or for its plan",
    429: "its rate limit was reached",
}
# Room to think that most hosted models allow, then what older models and small plans do.
_LIMITS = (16_000, 4096)


def failed(cause: str) -> OutriderError:
    return OutriderError("llm_failed", cause, "See the LLM settings.")


async def post(host: Host, url: str, headers: dict[str, str], body: object) -> Reply:
    request = Request(
        url,
        headers=headers | {"Content-Type": "application/json"},
        method="POST",
        body=compact(body).encode(),
        timeout=host.settings[LLM_TIMEOUT],
        follow_redirects=False,
        trusted=True,
    )
    return await host.http.send(request)


async def with_room_to_think(send: Callable[[int], Awaitable[Reply]], max_tokens: int) -> Reply:
    """Call `send` with the highest output limit that the server takes, down to `max_tokens`.

    Thinking counts against that limit, and no parameter that curbs it suits every model.
    """
    for limit in _LIMITS:
        if limit > max_tokens:
            reply = await send(limit)
            # Groq and OpenAI count the limit against a plan's tokens a minute: 413 and 429.
            if reply.status not in (400, 413, 422, 429) or b"token" not in reply.body.lower():
                return reply
    return await send(max_tokens)


def body_of(reply: Reply) -> Any:
    """A provider's own words are left out of the error: they may repeat the key."""
    if reply.status != 200:
        raise failed(_CAUSES.get(reply.status, f"it answered HTTP {reply.status}"))
    return reply.json()
