"""`POST /v2/parse`: read an uploaded file. Its name only tells its type, and is never a path."""

import json
from dataclasses import replace

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import MB, File, Host, invalid
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply

from .options import ScrapeOptions
from .scrape import scrape

PATH = "/v2/parse"
MAX_BODY = 50 * MB
_HINT = "Send multipart/form-data with a `file`, and any `options` as JSON."


async def _file(upload: object) -> File:
    if not isinstance(upload, UploadFile):
        raise invalid("The request has no `file`.", _HINT)
    file = File.named(upload.filename or "upload", await upload.read())
    if upload.content_type in (None, "", "application/octet-stream"):
        return file
    return replace(file, content_type=upload.content_type or "")


async def _options(given: str | UploadFile | None) -> ScrapeOptions:
    text = await given.read() if isinstance(given, UploadFile) else given
    try:
        options = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise invalid(f"`options` is not JSON: {error}.", _HINT) from None
    if isinstance(options, dict):
        # An upload is never stored, so there is nothing to switch off.
        for name in ("storeInCache", "zeroDataRetention"):
            options.pop(name, None)
    return ScrapeOptions.parse(options)


def routes(host: Host) -> list[Route]:
    async def answer(request: Request) -> Response:
        try:
            async with request.form(max_files=2, max_fields=10) as form:
                options = await _options(form.get("options"))
                file = await _file(form.get("file"))
        except HTTPException as error:
            raise invalid(f"The upload cannot be read: {error.detail}", _HINT) from None
        document = await scrape(host, caller_of(request.scope), file, options)
        return json_reply({"success": True, "data": document})

    return [Route(PATH, answer, methods=["POST"])]
