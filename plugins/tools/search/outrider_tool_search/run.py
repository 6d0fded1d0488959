"""Ask the engines, fuse their lists, read the top pages, and quote their best passages."""

import time
from contextlib import suppress

import anyio

from outrider import (
    Call,
    Filter,
    Hit,
    Json,
    OutriderError,
    Page,
    Query,
    Shelf,
    clean_url,
    invalid,
    nearest,
)
from outrider_lib_evidence import cite, evidence_item, fuse, rank
from outrider_lib_pages import Ask, read

from .asking import Answer, ask
from .settings import ENGINES


async def _ask_all(call: Call, arguments: Json) -> list[Answer]:
    engines = call.host.engines
    names = arguments.get("search_engines") or call.host.settings[ENGINES]
    for name in names:
        if name not in engines:
            raise invalid(f"No engine named {name!r} is installed.", nearest(name, engines))
    chosen = [engines[name] for name in names] or [e for e in engines.values() if not e.lacks()]
    answers: list[Answer] = []

    async def one(index: int, text: str) -> None:
        refresh = arguments.get("force_refresh", False)
        answers.append(await ask(call, chosen[index], Query(text), refresh=refresh))

    async with anyio.create_task_group() as group:
        for index in range(len(chosen)):
            for text in arguments["query"]:
                group.start_soon(one, index, text)
    return sorted(answers, key=lambda answer: engines[answer.engine].priority)


def _telemetry(answer: Answer) -> Json:
    row = {"name": answer.engine, "latency_ms": answer.latency_ms, "result_count": len(answer.hits)}
    return row | (
        {"outcome": "error", "error": answer.message} if answer.code else {"outcome": "ok"}
    )


async def run(call: Call, arguments: Json) -> Json:
    started, question = time.monotonic(), arguments["query"][0]
    depth, most = arguments["search_depth"], arguments["max_results"]
    if depth == "ultra-fast":
        matches = await call.host.store.keyword(Shelf(call.owner), question, Filter(), most)
        answers = [Answer("cache", [Hit(m.page.url, m.page.title) for m in matches])]
    else:
        await call.progress(0, None, "Asking the engines")
        answers = await _ask_all(call, arguments)
    telemetry = [_telemetry(answer) for answer in answers]
    if all(answer.code for answer in answers):
        causes = "; ".join(f"{answer.engine}: {answer.message}" for answer in answers)
        hint = " ".join(dict.fromkeys(answer.hint for answer in answers))
        details = {"engine_telemetry": telemetry}
        raise OutriderError(
            "search_failed", f"Every engine failed. {causes}", hint, details=details
        )
    hits: dict[str, Hit] = {}
    lists: list[list[str]] = []
    for answer in answers:
        lists.append([])
        for hit in answer.hits:
            with suppress(OutriderError):
                lists[-1].append(clean_url(hit.url))
                hits.setdefault(lists[-1][-1], hit)
    results = [
        {
            "title": hits[u].title,
            "url": u,
            "snippet": hits[u].snippet[:200],
            "relevance_score": round(s, 4),
        }
        for u, s in list(fuse(lists).items())[:most]
    ]
    pages: list[Page] = []

    async def fetch(result: Json) -> None:
        wanted = Ask(
            result["url"],
            cache="only"
            if depth == "ultra-fast"
            else "never"
            if arguments.get("force_refresh")
            else "fresh",
            render_js="never",
            timeout=8,
        )
        try:
            pages.append((await read(call, wanted)).page)
        except OutriderError as error:
            result["fetch_failed"] = error.reason

    async with anyio.create_task_group() as group:
        for result in results[: 0 if depth == "fast" else arguments.get("max_fetches")]:
            group.start_soon(fetch, result)
    ranking = await rank(call.host, question, pages)
    evidence = [evidence_item(item.page, item.passage, item.score) for item in ranking.items[:4]]
    return {
        "query": question,
        "evidence": evidence,
        "results": results,
        "citations": cite(evidence),
        "engine_telemetry": telemetry,
        "total_time_ms": round(1000 * (time.monotonic() - started)),
    } | ({"warning": ranking.note} if ranking.note else {})
