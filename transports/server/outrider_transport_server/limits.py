"""What holds for every route: a bounded body, and no work for a client that has left."""

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outrider import OutriderError, first_error

from .replies import MAX_BODY, error_reply

_BODY_SECONDS = 30


def _too_large() -> OutriderError:
    message = f"The body is over the limit of {MAX_BODY // 2**20} MB."
    return OutriderError("body_too_large", message, "Send less.", status=413)


async def _read_body(request: Request) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BODY:
        raise _too_large()
    body = bytearray()
    with anyio.move_on_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise _too_large()
        return bytes(body)
    message = f"The body did not arrive within {_BODY_SECONDS} s."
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
            await error_reply(error)(scope, receive, send)
        except ClientDisconnect:
            return
        else:
            await _answer(app, scope, body, receive, send)

    return answer
