"""Make a job of a call."""

import time
from secrets import token_hex

import anyio

from outrider import (
    Background,
    Call,
    Host,
    Json,
    OutriderError,
    Tool,
    content_hash,
    invalid,
    use_network,
)
from outrider_lib_core.webhooks import check_webhook

from . import JOBS_MAX_UNFINISHED, arguments, state
from .arguments import Secrets
from .state import State

NEEDS_A_PROCESS = (
    "Jobs run only while `outrider serve`, `outrider worker` or an MCP server does, "
    "on the same store."
)
_NOT_FOR_THE_TOOL = ("background", "webhook", "webhook_secret", "max_tokens_out")
_SUBJECT_CHARS = 200
_PLACES = "job_places"
# A place is taken before its job is written.
_WRITE_SECONDS = 60


async def submit(call: Call, given: Json, since: float | None) -> Json:
    host, tool = call.host, call.host.tool(call.tool_name)
    background = tool.background or Background()
    values = {name: value for name, value in given.items() if name not in _NOT_FOR_THE_TOOL}
    webhook, webhook_secret = given.get("webhook") or None, given.get("webhook_secret") or None
    if call.files:
        raise invalid("A job cannot take a file.", "Leave out `background`, or give an address.")
    if background.check:
        await background.check(call, values)
    if webhook:
        await _check_webhook(call, webhook, webhook_secret)
    if call.online:
        await use_network()  # The job's one charge.
    public, secret = arguments.split(values, background.secrets)
    job = State(
        id=token_hex(8),
        owner=call.owner,
        channel=call.channel,
        tool=tool.name,
        subject=_subject(tool, public),
        online=call.online,
        created_at=since or time.time(),
        started_at=since,
        has_secrets=bool(secret or webhook),
        webhook="pending" if webhook else None,
        token_hash=call.token and content_hash(call.token),
    )
    with anyio.CancelScope(shield=True):
        await _take_place(host, job)
        if job.has_secrets:
            secrets = Secrets(job.owner, job.id, time.time(), secret, webhook, webhook_secret)
            await arguments.save_secrets(host, secrets)
        await arguments.save_public(host, job, public)
        await state.create(host, job)
    return _reply(host, job)


async def _check_webhook(call: Call, url: str, secret: str | None) -> None:
    await check_webhook(call, url)
    if call.owner and not secret:
        raise invalid("A channel's webhook needs its own webhook_secret.")


def _subject(tool: Tool, public: Json) -> str:
    for name in (*tool.positional, *tool.parameters):
        value = public.get(name)
        if name in tool.positional and isinstance(value, str):
            return value[:_SUBJECT_CHARS]
        if value and isinstance(value, list):
            more = f" and {len(value) - 1} more" if len(value) > 1 else ""
            return str(value[0])[:_SUBJECT_CHARS] + more
    return ""


def _reply(host: Host, job: State) -> Json:
    hint = "Call `jobs` with the action `status` or `result`; `wait_seconds` waits for the end."
    if job.started_at:
        seconds = round(time.time() - job.started_at)
        hint = f"After {seconds} s this {job.tool} became a job, which goes on from there. {hint}"
    reply = {"job_id": job.id, "status": job.status, "hint": hint}
    return reply if host.resident else reply | {"warning": NEEDS_A_PROCESS}


async def _take_place(host: Host, job: State) -> None:
    """One record holds an owner's places, so that processes cannot pass the limit together."""
    limit, records = host.settings[JOBS_MAX_UNFINISHED], host.store.records
    if not limit:
        return
    places = await records.get(job.owner, _PLACES, _PLACES) or {}
    freed = set()
    if len(places) >= limit:
        for job_id, taken_at in places.items():
            other = await state.read(host, job.owner, job_id)
            if other.has_ended if other else time.time() - taken_at > _WRITE_SECONDS:
                freed.add(job_id)

    def take(stored: Json | None) -> Json:
        taken = {job_id: at for job_id, at in (stored or {}).items() if job_id not in freed}
        if len(taken) >= limit:
            message = f"{len(taken)} jobs are unfinished, and {limit} is the limit."
            hint = "Wait for one, or cancel one with `jobs`. JOBS_MAX_UNFINISHED sets the limit."
            raise OutriderError("too_many_requests", message, hint, status=429)
        return taken | {job.id: time.time()}

    await records.update(job.owner, _PLACES, _PLACES, take)
