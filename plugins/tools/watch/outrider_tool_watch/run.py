"""The six actions."""

import time
from functools import partial
from urllib.parse import urlsplit

import anyio

from outrider import (
    Call,
    Json,
    OutriderError,
    clean_url,
    content_hash,
    count_tokens,
    invalid,
    require_network,
    split_credentials,
)

from . import WEBHOOK_SECRET, jobs
from .check import check, load, with_diff
from .webhooks import deliver, secret_file

# A larger batch gets its first snapshots from the scheduler.
_READ_AT_CREATION = 10
_MISTAKES = ("invalid_input", "ssrf_", "selector_missed", "unsupported_content", "network_off")
_TOKENS_BESIDE_CHANGES = 350


async def run(call: Call, arguments: Json) -> Json:
    store, action = call.host.store, arguments["action"]
    if action == "create":
        return await _create(call, arguments)
    if action == "list":
        return {
            "jobs": [jobs.shown(job) for job in await store.records.values(call.owner, jobs.KIND)]
        }
    if not arguments.get("job_id"):
        raise invalid(f"`{action}` needs a job_id.", "The action `list` shows them.")
    job = await store.records.get(call.owner, jobs.KIND, arguments["job_id"].strip())
    if job is None:
        raise OutriderError(
            "not_found", "There is no such job.", "The action `list` shows them.", status=404
        )
    if action == "delete":
        await store.records.delete(call.owner, jobs.KIND, job["id"])
        for number in range(2):
            await store.records.delete(call.owner, "pin", f"{job['id']} {number}")
        return await run(call, {"action": "list"})
    reply: Json = {}
    if action == "check":
        reply["changes_since_last"] = await _check(
            call, job, arguments.get("max_tokens_out", 10**9)
        )
    fields = {} if action == "check" else {"paused": action == "pause"}
    return {
        "jobs": [jobs.shown(await jobs.change(call.host, job, lambda _: fields) or job)]
    } | reply


async def _check(call: Call, job: Json, budget: int) -> list[Json]:
    require_network()
    seen = await check(call, job)
    room = budget - _TOKENS_BESIDE_CHANGES
    if job["notification"] != jobs.INLINE:
        await jobs.change(
            call.host, job, lambda stored: {"deliver_at": 0} if stored.get("attempts") else None
        )
        await deliver(call, job)
        return [await with_diff(call, job, seen, max(room, 0)) if seen["changed"] else seen]
    # Only what the reply can hold leaves the outbox.
    waiting = (await call.host.store.records.get(call.owner, jobs.KIND, job["id"]) or job)["outbox"]
    changes: list[Json] = []
    for change in waiting:
        full = await with_diff(call, job, change, max(budget // 2, 200))
        if (room := room - count_tokens(full)) < 0 and (changes or budget < _TOKENS_BESIDE_CHANGES):
            break
        changes.append(full)
    taken = waiting[: len(changes)]
    await jobs.change(
        call.host, job, lambda stored: {"outbox": [c for c in stored["outbox"] if c not in taken]}
    )
    if changes and changes[-1].get("current_hash") == seen.get("current_hash") and seen["changed"]:
        changes[-1]["ignored"] = seen["ignored"]
    is_told = changes and (
        seen["changed"] or not seen.get("error") or seen.get("error") == changes[-1].get("error")
    )
    return changes if is_told else [*changes, seen]


async def _webhook(call: Call, arguments: Json) -> str:
    target = arguments.get("notification", "").strip() or jobs.INLINE
    if target.lower() == jobs.INLINE:
        return jobs.INLINE
    if "://" not in target:
        raise invalid(
            "notification is neither `inline` nor a URL.", "Start a webhook with https://."
        )
    parts = urlsplit(target := clean_url(target))
    await call.host.guard.route(
        parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    )
    if call.owner and not arguments.get("webhook_secret"):
        raise invalid("A channel's webhook needs its own webhook_secret.")
    return target


async def _create(call: Call, arguments: Json) -> Json:
    if ("url" in arguments) == ("urls" in arguments) or "interval_seconds" not in arguments:
        raise invalid("`create` needs interval_seconds, and either url or urls.")
    urls = list(dict.fromkeys(map(clean_url, arguments.get("urls") or [arguments["url"]])))
    if any(split_credentials(url)[1] for url in urls):
        raise invalid("A watched address cannot hold a password.")
    selector, notification = (
        arguments.get("selector", "").strip() or None,
        await _webhook(call, arguments),
    )
    first: dict[str, Json] = {url: {"next_at": time.time()} for url in urls}
    pins = {url: {url} for url in urls}

    async def look(url: str) -> None:
        try:
            page = (await load(call, url, selector)).page
        except OutriderError as error:
            if error.reason.startswith(_MISTAKES):
                raise
            first[url]["last_error"] = error.message
        else:
            first[url] = {"last_content_hash": page.content_hash, "last_check_at": jobs.now_ms()}
            pins[url].add(page.url)

    async with anyio.create_task_group() as group:
        for url in urls[:_READ_AT_CREATION]:
            group.start_soon(look, url)
    created = []
    for url in urls:
        key = content_hash(repr((url, selector, notification)) + call.channel)[:12]
        new = {
            "id": key,
            "owner": call.owner,
            "channel": call.channel,
            "url": url,
            "selector": selector,
            "notification": notification,
        }
        new |= {"created_at": jobs.now_ms(), "next_at": time.time() + arguments["interval_seconds"]}
        new |= {"noise": {}, "outbox": []} | first[url]
        wished = {
            "interval_seconds": arguments["interval_seconds"],
            "paused": False,
            "secret": arguments.get("webhook_secret"),
        }
        for number, pinned in enumerate(sorted(pins[url])):
            await call.host.store.records.put(call.owner, "pin", f"{key} {number}", {"url": pinned})
        created.append(
            await call.host.store.records.update(
                call.owner, jobs.KIND, key, partial(_renewed, new, wished)
            )
            or new
        )
    reply: Json = {"jobs": [jobs.shown(job) for job in created]}
    notes = (
        []
        if call.host.resident
        else ["Jobs run only while `outrider serve` or an MCP server does."]
    )
    if notification != jobs.INLINE and not (
        arguments.get("webhook_secret") or call.host.settings[WEBHOOK_SECRET]
    ):
        notes.append(
            f"Webhooks are signed with the secret in the data folder's {secret_file(call.host).name}."
        )
    return (
        reply
        | ({"job": reply["jobs"][0]} if "url" in arguments else {})
        | ({"warning": " ".join(notes)} if notes else {})
    )


def _renewed(new: Json, wished: Json, old: Json | None) -> Json:
    """Creating the same watch again keeps what it has seen and learnt."""
    job = (old or new) | wished
    return job | {"next_at": min(job["next_at"], time.time() + job["interval_seconds"])}
