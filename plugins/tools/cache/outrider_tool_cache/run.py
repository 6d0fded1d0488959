"""Search, list, count, check or erase what is stored."""

from datetime import UTC, datetime

import anyio

from outrider import Call, Filter, Json, Match, OutriderError, Scope, clean_url, invalid
from outrider_lib_core.evidence import best_span, citation_id, plain, query_terms, terms
from outrider_lib_core.pages import PageRequest, describe_change, read, scope_for, timestamp

from .search import find

_CHECKS_AT_ONCE = 4


def _filter(arguments: Json) -> Filter:
    pattern, since = arguments.get("url_pattern", "").strip() or None, None
    if pattern and "*" not in pattern and "://" in pattern:
        pattern = clean_url(pattern)
    elif pattern and "://" not in pattern:
        pattern = f"*{pattern}" if "*" in pattern else f"*{pattern}*"
    if text := arguments.get("since", "").strip():
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise invalid(
                "since is not a date.", "Write it as 2026-01-31 or 2026-01-31T09:00Z."
            ) from None
        since = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return Filter(pattern, since)


async def run(call: Call, arguments: Json) -> Json:
    store, scope = (
        call.host.store,
        scope_for(call, PageRequest("", use_auth=arguments.get("use_auth", False))),
    )
    query, where, limit = arguments.get("query", "").strip(), _filter(arguments), arguments["limit"]
    if arguments.get("stats") and not arguments.get("check_changes"):
        stats = await store.stats(scope)
        return {
            "stats": stats
            | {name: stats[name] and timestamp(stats[name]) for name in ("oldest", "newest")}
        }
    if arguments.get("history"):
        versions = await store.history(scope, clean_url(arguments["history"]))
        rows = [
            {
                "content_hash": p.content_hash,
                "title": p.title,
                "seen_at": timestamp(p.fetched_at),
                "chars": len(p.markdown),
            }
            for p in versions
        ]
        return {"history": rows}
    if arguments.get("clear") and not arguments.get("check_changes"):
        return {"cleared": await _clear(call, scope, query, where)}
    if query:
        matches, warning = await find(
            call, scope, query, where, limit, hybrid=arguments["mode"] == "hybrid"
        )
    else:
        matches, warning = await _newest(call, scope, where, limit), None
    if arguments.get("check_changes"):
        return {"changes": await _check(call, [match.page.url for match in matches], arguments)}
    reply: Json = {"results": [_result(match, arguments) for match in matches]}
    return reply | ({"warning": warning} if warning else {})


async def _newest(call: Call, scope: Scope, where: Filter, limit: int) -> list[Match]:
    pages = [
        await call.host.store.page(scope, url)
        for url in await call.host.store.urls(scope, where, limit)
    ]
    openings = [(page, best_span(page.markdown, "", 0, 1000)) for page in pages if page]
    return [Match(page, 0, span.start, span.end) for page, span in openings]


def _result(match: Match, arguments: Json) -> Json:
    page = match.page
    return {
        "url": page.url,
        "title": page.title,
        "excerpt": page.markdown[match.start : match.end],
        "source_span": {"start": match.start, "end": match.end},
        "citation_id": citation_id(page.content_hash, match.start),
        "content_hash": page.content_hash,
        "score": float(f"{match.score:.3g}"),
        "fetched_at": timestamp(page.fetched_at),
        "markdown": page.markdown if arguments.get("include_full_markdown") else "",
    }


async def _clear(call: Call, scope: Scope, query: str, where: Filter) -> int:
    store = call.host.store
    if not query:
        if where == Filter():
            raise invalid(
                "clear needs a filter.", "Give url_pattern (`*` for everything), since or query."
            )
        return await store.remove(call.owner, where)
    # A search is content with any of the words; erasing asks for all of them.
    wanted, doomed = set(query_terms(query)), []
    for url in await store.urls(scope, where) if wanted else ():
        versions = await store.history(scope, url)
        if any(wanted <= set(terms(f"{page.title} {plain(page.markdown)}")) for page in versions):
            doomed.append(url)
    return await store.remove(call.owner, doomed)


async def _check(call: Call, urls: list[str], arguments: Json) -> list[Json]:
    changes: dict[str, Json] = {}
    places = anyio.Semaphore(_CHECKS_AT_ONCE)

    async def check(url: str) -> None:
        async with places:
            try:
                found = await read(
                    call,
                    PageRequest(url, cache="revalidate", use_auth=arguments.get("use_auth", False)),
                )
            except OutriderError as error:
                changes[url] = {
                    "changed": False,
                    "error": error.message,
                    "error_reason": error.reason,
                }
            else:
                change = describe_change(found.previous or found.page, found.page)
                changes[url] = change | {"current_hash": found.page.content_hash}
        await call.progress(len(changes), len(urls), f"{len(changes)} pages checked")

    async with anyio.create_task_group() as group:
        for url in urls:
            group.start_soon(check, url)
    return [{"url": url} | changes[url] for url in urls]
