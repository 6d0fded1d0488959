"""The `cache` tool."""

from outrider import Call, Filter, Json, Shelf, Tool, hookimpl, shorten
from outrider.schema import array, flag, integer, mapping, record, text


async def _run(call: Call, arguments: Json) -> Json:
    from outrider_lib_pages import timestamp

    store, shelf = call.host.store, Shelf(call.owner)
    if arguments.get("stats") or not arguments.get("query"):
        stats = await store.stats(shelf)
        return {
            "stats": stats | {n: stats[n] and timestamp(stats[n]) for n in ("oldest", "newest")}
        }
    matches = await store.keyword(shelf, arguments["query"], Filter(), arguments["limit"])
    results = [
        {
            "url": match.page.url,
            "title": match.page.title,
            "excerpt": match.page.markdown[match.start : match.end],
            "source_span": {"start": match.start, "end": match.end},
            "content_hash": match.page.content_hash,
            "fetched_at": timestamp(match.page.fetched_at),
        }
        for match in matches
    ]
    return {"results": results}


@hookimpl
def tools() -> list[Tool]:
    return [
        Tool(
            name="cache",
            category="kb",
            description="Search every page read so far, offline.",
            parameters={
                "query": text(),
                "stats": flag(),
                "limit": integer(minimum=1, maximum=100, default=20),
            },
            positional=["query"],
            output_schema=record(results=array(mapping()), stats=mapping()),
            run=_run,
            cuts=lambda arguments: [shorten("results")],
            priority=13,
        )
    ]
