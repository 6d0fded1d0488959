"""What holds for every route: a bounded body, and no work for a client that has left."""

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outrider import OutriderError, first_error

from .apis import api_of, failure_reply
from .gate import is_known
from .replies import MAX_BODY

_BODY_SECONDS = 30
"""For a body of the usual limit; a larger limit allows as much longer."""


def _limit_of(scope: Scope) -> int:
    api = api_of(scope)
    if api and is_known(scope):
        return api.max_bodies.get(scope["path"], MAX_BODY)
    return MAX_BODY


def _too_large(limit: int) -> OutriderError:
    message = f"The body is over the limit of {limit // 2**20} MB."
    return OutriderError("body_too_large", message, "Send less.", status=413)


async def _read_body(request: Request) -> bytes:
    limit = _limit_of(request.scope)
    seconds = _BODY_SECONDS * max(1, limit // MAX_BODY)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    body = bytearray()
    with anyio.move_on_after(seconds):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise _too_large(limit)
        return bytes(body)
    message = f"The body did not arrive within {seconds} s."
    raise OutriderError("body_timeout", message, "Send it again.", status=408)


async def _answer(app: ASGIApp, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
    unread: list[Message] = [{"type": "http.request", "body": body}]
    left, has_begun = anyio.Event(), False

    async def replay() -> Message:
        if unread:
            return unread.pop()
        await left.wait()
        return {"type": "http.disconnect"}

    async def noting(message: Message) -> None:
        nonlocal has_begun
        has_begun = True
        await send(message)

    async def cancel_when_the_client_leaves() -> None:
        await receive()
        left.set()
        # A stream hears of it and ends by itself, and what follows a whole reply may finish.
        if not has_begun:
            group.cancel_scope.cancel()

    try:
        async with anyio.create_task_group() as group:
            group.start_soon(cancel_when_the_client_leaves)
            await app(scope, replay, noting)
            group.cancel_scope.cancel()
    except ExceptionGroup as raised:
        raise first_error(raised) from None


def limited(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await _read_body(Request(scope, receive))
        except OutriderError as error:
            await failure_reply(scope, error)(scope, receive, send)
        except ClientDisconnect:
            return
        else:
            await _answer(app, scope, body, receive, send)

    return answer
