"""Find each check's snapshot, and judge the quote against it."""

from collections.abc import Awaitable, Callable
from functools import partial

import anyio

from outrider import Call, Json, OutriderError, Page, View
from outrider_lib_core.evidence import is_paged, judge, page_number
from outrider_lib_core.pages import PageRequest, read, snapshot_by_hash, timestamp

from .request import Check, VerifyRequest

_judge_statement = partial(judge, in_context=True)


async def _snapshot(call: Call, check: Check, use_auth: bool) -> Page:
    page_request = PageRequest(check.url, cache="any", use_auth=use_auth)
    if check.hash_prefix:
        return await snapshot_by_hash(call, page_request, check.hash_prefix)
    return (await read(call, page_request)).page


async def _for_each(
    findings: list[Json], work: Callable[[int], Awaitable[Json]], *, strict: bool
) -> None:
    async def one(index: int) -> None:
        try:
            findings[index] |= await work(index)
        except OutriderError as error:
            if strict:
                raise
            findings[index] |= {"error": error.message, "error_reason": error.reason}

    async with anyio.create_task_group() as group:
        for index in range(len(findings)):
            group.start_soon(one, index)


async def run(call: Call, arguments: Json) -> Json:
    request = VerifyRequest.of(arguments)
    checks, single, use_auth = request.checks, request.single, request.use_auth
    findings: list[Json] = [{} for _ in checks]
    pages: dict[int, Page] = {}

    async def against_stored(index: int) -> Json:
        check = checks[index]
        page = pages[index] = await _snapshot(call, check, use_auth)
        found = await anyio.to_thread.run_sync(
            _judge_statement, check.quote, page.markdown, check.near, check.end
        )
        if "source_span" in found and is_paged(page.markdown):
            found["page"] = page_number(page.markdown, found["source_span"]["start"])
        if page.details.warnings:
            found["warning"] = " ".join([found.get("warning", ""), *page.details.warnings]).strip()
        return found | {
            "url": page.url,
            "content_hash": page.content_hash,
            "fetched_at": timestamp(page.fetched_at),
        }

    async def against_live(index: int) -> Json:
        if index not in pages:
            return {}
        view = View("page" if pages[index].view else "main")
        try:
            page = (
                await read(
                    call, PageRequest(pages[index].url, view, "revalidate", use_auth=use_auth)
                )
            ).page
        except OutriderError as error:
            return {"live": {"error": error.message, "error_reason": error.reason}}
        found = await anyio.to_thread.run_sync(_judge_statement, checks[index].quote, page.markdown)
        present = found["verdict"] in ("exact", "normalized")
        return {"live": {"still_present": present, **found, "content_hash": page.content_hash}}

    # All the stored copies are found before a live check replaces any.
    await _for_each(findings, against_stored, strict=single)
    if request.live:
        await _for_each(findings, against_live, strict=single)
    return findings[0] if single else {"results": findings}
