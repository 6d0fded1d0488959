"""A job's arguments. Its secrets are kept apart, in a record that no export holds."""

import re
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import anyio

from outrider import Host, Json, OutriderError

from . import state
from .state import State

_ARGUMENTS = "job_arguments"
# Records that expire are not exported. Under the job's own owner, any `clear` would erase them.
_SECRETS_OWNER, _SECRETS = "*", "job_secrets"
_SECRETS_SECONDS = 30 * 24 * 3600
_SWEEP_SECONDS = 60
_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@|^[^/?#\s:]*:[^/?#\s]*@")


@dataclass(frozen=True)
class Secrets:
    owner: str
    job_id: str
    created_at: float
    arguments: Json = field(default_factory=dict)
    webhook: str | None = None
    webhook_secret: str | None = None


def without_credentials(value: Any) -> Any:
    """Remove the user and password from the addresses in a text, or in a list of texts."""
    if isinstance(value, list):
        return [without_credentials(item) for item in value]
    return _CREDENTIALS.sub("", value) if isinstance(value, str) else value


def split(arguments: Json, secret_names: Collection[str]) -> tuple[Json, Json]:
    """Return what may be shown, and what must be laid over it to run."""
    public = {
        name: without_credentials(value)
        for name, value in arguments.items()
        if name not in secret_names
    }
    return public, {name: value for name, value in arguments.items() if value != public.get(name)}


async def save_public(host: Host, job: State, public: Json) -> None:
    await host.store.records.put(job.owner, _ARGUMENTS, job.id, public)


async def read_public(host: Host, job: State) -> Json:
    return await host.store.records.get(job.owner, _ARGUMENTS, job.id) or {}


async def erase_public(host: Host, job: State) -> None:
    await host.store.records.delete(job.owner, _ARGUMENTS, job.id)


async def save_secrets(host: Host, secrets: Secrets) -> None:
    records = host.store.records
    await records.put(_SECRETS_OWNER, _SECRETS, secrets.job_id, asdict(secrets), _SECRETS_SECONDS)


async def read_secrets(host: Host, job: State) -> Secrets | None:
    value = await host.store.records.get(_SECRETS_OWNER, _SECRETS, job.id)
    return Secrets(**value) if value else None


async def erase_secrets(host: Host, job: State) -> None:
    """Only a webhook that is still to be sent keeps its own."""
    if not job.has_secrets:
        return

    def remaining(value: Json | None) -> Json | None:
        if value is None or job.webhook != "pending":
            return None
        return asdict(replace(Secrets(**value), arguments={}))

    await host.store.records.update(_SECRETS_OWNER, _SECRETS, job.id, remaining, _SECRETS_SECONDS)


async def read_all(host: Host, job: State) -> Json:
    public = await read_public(host, job)
    if not job.has_secrets:
        return public
    if secrets := await read_secrets(host, job):
        return public | secrets.arguments
    message = "The job's headers, passwords or webhook are gone: an export does not hold them."
    raise OutriderError("not_found", message, "Start it again.", status=404)


async def sweep(host: Host) -> None:
    """Erase the secrets of jobs that went with their channel."""
    for value in await host.store.records.values(_SECRETS_OWNER, _SECRETS):
        secrets = Secrets(**value)
        is_new = time.time() - secrets.created_at < _SWEEP_SECONDS
        if not is_new and not await state.read(host, secrets.owner, secrets.job_id):
            await host.store.records.delete(_SECRETS_OWNER, _SECRETS, secrets.job_id)


async def keep_sweeping(host: Host) -> None:
    while True:
        await anyio.sleep(_SWEEP_SECONDS)
        try:
            await sweep(host)
        except OutriderError as error:
            host.log("info", "erasing jobs' secrets waits for the store", error=error.reason)
