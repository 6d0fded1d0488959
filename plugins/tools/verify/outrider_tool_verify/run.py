"""Find each check's snapshot, and judge the quote against it."""

from collections.abc import Awaitable, Callable

import anyio

from outrider import Call, Json, OutriderError, Page, View, invalid
from outrider_lib_core.evidence import judge
from outrider_lib_core.pages import PageRequest, read, snapshot_by_hash, timestamp

_SOURCES = ("url", "content_hash", "citation_id")
_HASH_DIGITS = 8


async def _snapshot(call: Call, check: Json, use_auth: bool) -> Page:
    ask = PageRequest(check.get("url", ""), cache="any", use_auth=use_auth)
    if prefix := check.get("content_hash") or check.get("citation_id", "")[:_HASH_DIGITS]:
        return await snapshot_by_hash(call, ask, prefix)
    return (await read(call, ask)).page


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
    single, use_auth = "checks" not in arguments, arguments.get("use_auth", False)
    shared = {name: arguments[name] for name in _SOURCES if arguments.get(name)}
    if ("quote" in arguments) != single:
        raise invalid("Give either quote or checks.")
    checks = [
        c if any(map(c.get, _SOURCES)) else c | shared for c in arguments.get("checks", [arguments])
    ]
    if not all(any(map(check.get, _SOURCES)) for check in checks):
        raise invalid("Each quote needs a url, a content_hash or a citation_id.")
    findings: list[Json] = [{} for _ in checks]
    pages: dict[int, Page] = {}

    async def against_stored(index: int) -> Json:
        check = checks[index]
        page = pages[index] = await _snapshot(call, check, use_auth)
        near = int(check.get("citation_id", "")[_HASH_DIGITS:] or "0", 16)
        found = await anyio.to_thread.run_sync(judge, check["quote"], page.markdown, near)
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
        found = await anyio.to_thread.run_sync(judge, checks[index]["quote"], page.markdown)
        present = found["verdict"] in ("exact", "normalized")
        return {"live": {"still_present": present, **found, "content_hash": page.content_hash}}

    # All the stored copies are found before a live check replaces any.
    await _for_each(findings, against_stored, strict=single)
    if arguments.get("live"):
        await _for_each(findings, against_live, strict=single)
    return findings[0] if single else {"results": findings}
