"""JSON in and out, the same for every route."""

import json

import anyio
from starlette.requests import Request
from starlette.responses import Response

from outrider import Json, OutriderError, compact

MAX_BODY = 5 * 2**20
_BODY_SECONDS = 30


def json_reply(value: object, status: int = 200) -> Response:
    return Response(compact(value).encode(errors="replace"), status, media_type="application/json")


def error_reply(error: OutriderError) -> Response:
    response = json_reply(error.to_json(), error.status)
    if error.status == 429:
        response.headers["Retry-After"] = str(error.details.get("retry_after", 5))
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def read_object(request: Request) -> Json:
    body = bytearray()
    declared = request.headers.get("content-length", "")
    too_large = declared.isdecimal() and int(declared) > MAX_BODY
    if not too_large:
        with anyio.move_on_after(_BODY_SECONDS) as reading:
            async for chunk in request.stream():
                body += chunk
                if too_large := len(body) > MAX_BODY:
                    break
        if reading.cancelled_caught:
            message = f"The body did not arrive within {_BODY_SECONDS} s."
            raise OutriderError("body_timeout", message, "Send it again.", status=408)
    if too_large:
        message = f"The body is over the limit of {MAX_BODY // 2**20} MB."
        raise OutriderError("body_too_large", message, "Send less.", status=413)
    hint = "Send the arguments as one JSON object."
    try:
        value = json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        message = f"The body is not JSON: {error}."
        raise OutriderError("invalid_json", message, hint, status=400) from None
    if not isinstance(value, dict):
        raise OutriderError("invalid_input", "The body is not an object.", hint, status=400)
    return value
