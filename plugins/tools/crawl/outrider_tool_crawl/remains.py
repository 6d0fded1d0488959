"""What a job had crawled when it was cancelled, or failed."""

from outrider import Call, Json
from outrider_lib_core.pages import PageRequest, scope_for

from .crawler import SKIPS
from .journal import Journal


async def so_far(call: Call, arguments: Json) -> Json:
    journal = Journal(call)
    await journal.load()
    scope = scope_for(call, PageRequest("", use_auth=arguments.get("use_auth", False)))
    pages = []
    for url in dict.fromkeys(each.stored_as for each in journal.outcomes.values()):
        if url and (page := await call.host.store.archive.page(scope, url)):
            text = {"markdown": page.markdown, "content_hash": page.content_hash}
            pages.append({"url": page.url, "title": page.title} | text)
    errors = [
        {"url": each.url, "error_reason": each.reason}
        for each in journal.outcomes.values()
        if not each.stored_as and each.reason not in SKIPS
    ]
    return {"crawled": len(pages), "pages": pages, "errors": errors}
