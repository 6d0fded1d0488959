"""What a job's channel lets it do."""

from collections.abc import Sequence
from dataclasses import replace

from outrider import Call, Host, Json, OutriderError

from .jobs import Job, Problem

_NO_CHANNEL = Problem("channel_missing", "No check runs: the job's channel is gone.")
_PROBLEMS = {
    "network_off": Problem("web_off", "No check runs: the job's channel has `web` off."),
    "tool_disabled": Problem("monitor_off", "No check runs: the job's channel has `monitor` off."),
    "not_found": _NO_CHANNEL,
    "not_installed": _NO_CHANNEL,
}


async def call_for(host: Host, job: Job) -> Call:
    """A job obeys its channel. One that outlives its channel belongs to the user, if to anyone."""
    try:
        call = replace(await host.call_for(job.channel, "watch"), owner=job.owner)
    except OutriderError as error:
        if job.owner or error.reason != "not_found":
            raise
        return await host.call_for("", "watch")
    if not call.online:
        raise OutriderError("network_off", "The job's channel may not go out.", status=403)
    return call


async def _problem(host: Host, job: Job) -> Problem | None:
    try:
        await call_for(host, job)
    except OutriderError as error:
        if error.reason not in _PROBLEMS:
            raise
        return _PROBLEMS[error.reason]
    return None


async def described(host: Host, listed: Sequence[Job]) -> list[Json]:
    """The channel is asked each time, so the reply follows its switches at once."""
    one_of_each = {job.channel: job for job in listed}
    problems = {channel: await _problem(host, job) for channel, job in one_of_each.items()}
    return [job.to_reply(problems[job.channel]) for job in listed]
