"""The six actions."""

from dataclasses import replace

import anyio

from outrider import Call, Json, count_tokens, require_network

from . import jobs, snapshots
from .channel import described
from .check import Outcome, check, with_diff
from .create import create
from .jobs import Job
from .lease import leased
from .request import CreateRequest, JobRequest, ListRequest, parse
from .webhooks import deliver

_TOKENS_BESIDE_CHANGES = 350


async def run(call: Call, arguments: Json) -> Json:
    host, request = call.host, parse(arguments)
    if isinstance(request, CreateRequest):
        return await create(call, request)
    if isinstance(request, ListRequest):
        return await _list(call, timeline=request.timeline)
    job = await jobs.load(host, call.owner, request.job_id)
    if request.action == "check":
        return await _check(call, request)
    if request.action == "delete":
        with anyio.CancelScope(shield=True):
            await host.store.records.delete(job.owner, jobs.KIND, job.id)
            await snapshots.release_unneeded(host, job.owner, job.id)
        return await _list(call)
    job = await jobs.set_paused(host, job, paused=request.action == "pause")
    return {"jobs": await described(host, [job])}


async def _list(call: Call, *, timeline: bool = False) -> Json:
    stored = await call.host.store.records.values(call.owner, jobs.KIND)
    listed = [Job.from_json(value) for value in stored]
    replies = await described(call.host, listed)
    if timeline:
        for job, reply in zip(listed, replies, strict=True):
            reply["timeline"] = [change.to_json() for change in job.timeline]
    return jobs.listing(replies)


async def _check(call: Call, request: JobRequest) -> Json:
    require_network()
    budget = request.max_tokens_out
    async with leased(call.host, call.owner, request.job_id):
        outcome = await check(call, await jobs.load(call.host, call.owner, request.job_id))
        job = outcome.job
        if job.has_webhook or request.keep_changes:
            changes = [await _seen(call, outcome, max(budget - _TOKENS_BESIDE_CHANGES, 0))]
        else:
            job, changes = await _take_changes(call, outcome, budget)
        if job.has_webhook:
            job = await deliver(call, job)
    return {"jobs": await described(call.host, [job]), "changes_since_last": changes}


async def _seen(call: Call, outcome: Outcome, diff_chars: int) -> Json:
    reply = await with_diff(call, outcome.job, outcome.seen, diff_chars)
    return reply if outcome.seen.error else reply | {"ignored": list(outcome.ignored)}


async def _take_changes(call: Call, outcome: Outcome, budget: int) -> tuple[Job, list[Json]]:
    """Only what the reply can hold leaves the outbox."""
    job, seen = outcome.job, outcome.seen
    room = budget - _TOKENS_BESIDE_CHANGES
    changes: list[Json] = []
    for change in job.outbox:
        full = await with_diff(call, job, change, max(budget // 2, 200))
        if change == seen:
            full["ignored"] = list(outcome.ignored)
        room -= count_tokens(full)
        if room < 0 and (changes or budget < _TOKENS_BESIDE_CHANGES):
            break
        changes.append(full)
    taken = len(changes)
    if not changes or seen.error not in (None, changes[-1].get("error")):
        changes.append(await _seen(call, outcome, 0))
    if taken:
        job = await jobs.update(call.host, job, lambda old: replace(old, outbox=old.outbox[taken:]))
    return job, changes
