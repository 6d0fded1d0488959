"""Read a file that the caller handed over. It is never stored, where agents could search it."""

import time

from outrider import Call, File, OutriderError, Page, PageDetails, Reply, invalid

from .extraction import extract
from .request import PageRequest, PageResult, view_key

_WALLS = {
    "challenge": "The file is a saved bot check.",
    "error": "The file is a saved error page.",
    "shell": "The file is an empty frame that only its scripts would fill.",
}


async def read_file(call: Call, request: PageRequest, file: File) -> PageResult:
    if request.needs_visit or request.render_js == "always":
        raise invalid("A browser does not open local files.", "Leave out what needs a browser.")
    reply = Reply(file.url, headers={"content-type": file.content_type}, body=file.body)
    extracted = await extract(call.host, call.owner, reply, request.view)
    document = extracted.document
    if not (document.markdown.strip() or request.may_be_empty):
        message = _WALLS.get(document.wall or "", "The file has no text.")
        raise OutriderError("empty_page", message, "Fetch the page by its address.", status=422)
    details = PageDetails.of(document, method="file", extractor=extracted.extractor)
    view = view_key(request.view)
    page = Page(file.url, document.title, document.markdown, time.time(), 0, view, details)
    return PageResult(page, stored=False, reply=reply)
