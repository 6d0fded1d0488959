"""One check of one job, and a found change written out for its reader."""

import time

import anyio

from outrider import Call, Json, OutriderError, Scope, View
from outrider_lib_changes import Comparison
from outrider_lib_core.pages import PageRequest, PageResult, read

from . import jobs
from .noise import Verdict, weigh

_DIFF_CHARS = 20_000


async def load(call: Call, url: str, selector: str | None) -> PageResult:
    return await read(
        call, PageRequest(url, View(selector=selector), cache="revalidate", keep=True)
    )


async def _text(call: Call, content_hash: str | None) -> str | None:
    pages = (
        await call.host.store.archive.snapshots(Scope(call.owner), content_hash)
        if content_hash
        else []
    )
    return pages[0].markdown if pages else None


async def check(call: Call, job: Json) -> Json:
    """Put any change in the job's outbox, and return what this check saw."""
    times = {"last_check_at": jobs.now_ms(), "next_at": time.time() + job["interval_seconds"]}
    try:
        page = (await load(call, job["url"], job.get("selector"))).page
    except OutriderError as error:
        failure = {"changed": False, "error": error.message, "error_reason": error.reason}

        def note(stored: Json) -> Json:
            # A selector that stops matching is told once; an outage is no news.
            is_news = failure["error_reason"] == "selector_missed" and not stored.get(
                "selector_missed"
            )
            news = {
                "outbox": [*stored["outbox"], failure | {"detected_at": jobs.now_ms()}],
                "selector_missed": True,
            }
            return times | {"last_error": failure["error"]} | (news if is_news else {})

        await jobs.change(call.host, job, note)
        return {"url": job["url"]} | failure
    previous = job.get("last_content_hash")
    old = await _text(call, previous)
    verdict = (
        Verdict()
        if old is None
        else await anyio.to_thread.run_sync(weigh, old, page.markdown, job["noise"])
    )
    hashes = {"previous_hash": previous, "current_hash": page.content_hash}
    # Without the old text, which `clear` may have erased, any difference has to count.
    lost = previous not in (None, page.content_hash) and old is None

    def record(stored: Json) -> Json | None:
        if stored.get("last_content_hash") != previous:
            return None  # Another process has just made this check.
        fields = times | {"last_content_hash": page.content_hash, "noise": verdict.learnt}
        fields |= {"last_error": None, "selector_missed": False}
        if verdict.added or verdict.removed or lost:
            found = hashes | {"detected_at": jobs.now_ms()}
            summary = f"{len(verdict.added)} lines added, {len(verdict.removed)} removed"
            change = found | {
                "changed": True,
                "diff_summary": "The old copy was erased." if lost else summary,
            }
            fields |= {"outbox": [*stored["outbox"], change], "last_change": found}
        return fields

    await jobs.change(call.host, job, record)
    seen = {
        "url": job["url"],
        "changed": bool(verdict.added or verdict.removed or lost),
        "ignored": verdict.ignored,
    }
    return seen | {name: value for name, value in hashes.items() if value}


async def with_diff(call: Call, job: Json, change: Json, limit: int = _DIFF_CHARS) -> Json:
    old, new = [await _text(call, change.get(name)) for name in ("previous_hash", "current_hash")]
    change = {"url": job["url"]} | change
    if old is None or new is None:
        return change
    patch = await anyio.to_thread.run_sync(lambda: Comparison(old, new).unified())
    return (
        change | {"diff": patch[:limit]} | ({"diff_truncated": True} if len(patch) > limit else {})
    )
