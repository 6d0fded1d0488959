"""Search, list, count, check or erase what is stored."""

from functools import partial

import anyio

from outrider import MB, Call, Filter, Json, OutriderError, Scope, clean_url, each_of
from outrider_lib_core.evidence import best_span
from outrider_lib_core.index import Indexer, Match, Matches
from outrider_lib_core.pages import (
    PageRequest,
    describe_change,
    index_soon,
    read,
    scope_for,
    timestamp,
)

from .clear import clear
from .patterns import search_glob
from .request import CacheRequest
from .results import results
from .search import find

_CHECKS_AT_ONCE = 4


async def run(call: Call, arguments: Json) -> Json:
    request = CacheRequest.parse(arguments)
    if request.clear:
        return await clear(call, request)
    scope = scope_for(call, PageRequest("", use_auth=request.use_auth))
    where = Filter(search_glob(request.url_pattern), request.since)
    if request.stats and not request.check_changes:
        return {"stats": await _stats(call, scope)}
    if request.history:
        return {"history": await _history(call, scope, clean_url(request.history))}
    if request.query:
        found = await find(call, scope, request.query, where, request.limit, hybrid=request.hybrid)
    else:
        found = Matches(await _newest(call, scope, where, request.limit))
    if request.check_changes:
        return {"changes": await _check(call, [match.page.url for match in found.items], request)}
    return await anyio.to_thread.run_sync(results, found, request)


async def _history(call: Call, scope: Scope, url: str) -> list[Json]:
    return [
        {
            "content_hash": version.page.content_hash,
            "title": version.page.title,
            "seen_at": timestamp(version.seen_at),
            "chars": len(version.page.markdown),
        }
        async for version in each_of(partial(call.host.store.archive.history, scope, url))
    ]


async def _stats(call: Call, scope: Scope) -> Json:
    stats, indexer = await call.host.store.archive.stats(scope), call.host.shared(Indexer)
    index_soon(call.host, scope, changed=False)
    return {
        "total_urls": stats.urls,
        "total_snapshots": stats.snapshots,
        "total_size_mb": round(stats.size / MB, 3),
        "oldest": stats.oldest and timestamp(stats.oldest),
        "newest": stats.newest and timestamp(stats.newest),
        "pending_embeddings": await indexer.pending(scope),
    }


async def _newest(call: Call, scope: Scope, where: Filter, limit: int) -> list[Match]:
    pages = await call.host.store.archive.newest(scope, where, limit)
    return [Match(page, best_span(page.markdown, "", 0, 1000), 0) for page in pages]


async def _check(call: Call, urls: list[str], request: CacheRequest) -> list[Json]:
    changes: dict[str, Json] = {}
    places = anyio.Semaphore(_CHECKS_AT_ONCE)

    async def check(url: str) -> None:
        async with places:
            try:
                found = await read(
                    call, PageRequest(url, cache="revalidate", use_auth=request.use_auth)
                )
            except OutriderError as error:
                changes[url] = {
                    "changed": False,
                    "error": error.message,
                    "error_reason": error.reason,
                }
            else:
                change = describe_change(found)
                changes[url] = change | {"current_hash": found.page.content_hash}
        await call.progress(len(changes), len(urls), f"{len(changes)} pages checked")

    async with anyio.create_task_group() as group:
        for url in urls:
            group.start_soon(check, url)
    return [{"url": url} | changes[url] for url in urls]
