"""What the Cache view lists. It searches and erases through the `cache` tool."""

from collections import Counter
from dataclasses import asdict

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Host, PageUsage, host_of, invalid
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply, read_object

from .inventory import Folder, children, pages_under

_ROWS = 100


def routes(host: Host) -> list[Route]:
    async def stored(request: Request, prefix: str) -> list[PageUsage]:
        call = await host.call_for(caller_of(request.scope).channel, "cache")
        return await pages_under(host.store.archive, call.owner, prefix)

    async def folder(request: Request) -> Response:
        """One folder's totals, and a part of its rows."""
        body = await read_object(request)
        prefix, start = body.get("prefix", ""), body.get("start", 0)
        if not (isinstance(prefix, str) and isinstance(start, int) and start >= 0):
            raise invalid("prefix must be text, and start a count.")
        pages = await stored(request, prefix)
        rows = await anyio.to_thread.run_sync(children, prefix, pages)
        shown = [asdict(row) for row in rows[start : start + _ROWS]]
        total = asdict(Folder.of(prefix, pages))
        return json_reply({"total": total, "rows": shown, "row_count": len(rows)})

    async def selection(request: Request) -> Response:
        """Every address of a folder or a page, so that what is erased is what was shown."""
        body = await read_object(request)
        prefix = body.get("url", body.get("prefix"))
        if not isinstance(prefix, str):
            raise invalid("Give a url or a prefix.")
        pages = await stored(request, prefix)
        if "url" in body:
            pages = [page for page in pages if page.url == prefix]
        urls = sorted(page.url for page in pages)
        sites = Counter(map(host_of, urls)).most_common()
        return json_reply({"total": asdict(Folder.of(prefix, pages)), "sites": sites, "urls": urls})

    return [
        Route("/console/cache/folder", folder, methods=["POST"]),
        Route("/console/cache/selection", selection, methods=["POST"]),
    ]
