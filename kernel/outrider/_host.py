"""The host: the plugins, what they share, and the one path that every call takes."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import anyio

from ._arguments import nearest, prepare, refuse_mistaken
from ._budget import fit, surely_fits
from ._contracts.engine import Engine
from ._contracts.jobs import JobRunner
from ._contracts.models import LLM, Embedder, Ranker
from ._contracts.page import Extractor, FetchTier
from ._contracts.policy import Caller, Grant, Policy
from ._contracts.queue import Queue, Task
from ._contracts.store import Store
from ._contracts.tool import Tool
from ._errors import Json, OutriderError, first_error
from ._files import File, take_files
from ._guard import Guard, Resolver
from ._loader import Plugins
from ._log import Log
from ._network import Permit, current_permit, network, network_off
from ._proxies import Proxies
from ._queue import RecordQueue
from ._settings import ALLOW_PRIVATE, CONTACT, LOG_LEVEL, STORE, Settings, bad_setting
from ._supervision import supervise

if TYPE_CHECKING:
    from ._client import Client

VERSION = "0.1.0"
T = TypeVar("T")
Progress = Callable[[float, float | None, str], Awaitable[None]]


async def _ignore(done: float, total: float | None, message: str) -> None:
    """The progress handler of a caller who shows none."""


@dataclass(frozen=True)
class Job:
    """A call that runs in the background. After a kill it is made again, with the same arguments."""

    id: str
    since: float
    """When its work first began. What was stored since then need not be read again."""
    counts: Counter[str] = field(default_factory=Counter)
    """The tool keeps its figures here, such as `pages` and `errors`, for the job's status."""


@dataclass(frozen=True)
class Call:
    """What a tool knows about the call that it serves."""

    host: "Host"
    owner: str = ""
    """Whose data this is: empty for the user, or else a channel."""
    channel: str = ""
    online: bool = True
    """False if only what is stored may answer; `host.http` then refuses."""
    progress: Progress = field(default=_ignore)
    sampler: LLM | None = None
    """The caller's own language model, if it offers one."""

    spent: Counter[str] = field(default_factory=Counter)
    """What this request has used so far, such as calls to a language model."""

    started: float = field(default_factory=time.monotonic)
    tool_name: str = ""
    """The tool that was called, which the channel must keep for the call to go on."""
    token: str = field(default="", repr=False)
    """The channel's token that made the call, if one did."""
    files: Mapping[str, File] = field(default_factory=dict)
    """What the caller handed over, by the address that stands for it in the arguments."""
    job: Job | None = None
    token_hash: str = field(default="", repr=False)
    """Stands for `token` in work that outlives the call, and so must not keep it."""

    @property
    def llm(self) -> LLM | None:
        return (self.host.llm if self.online else None) or self.sampler

    def silent(self) -> "Call":
        return replace(self, progress=_ignore)

    async def tool(self, name: str, **arguments: Any) -> Json:
        """Call another tool for the same caller, without a budget or progress."""
        tool = self.host.tool(name)
        return await _reply(tool, self.silent(), prepare(tool.input_schema, arguments))


async def _reply(tool: Tool, call: Call, values: Json) -> Json:
    reply = await tool.run(call, values)
    return tool.lean(reply) if values.get("detail") == "lean" else reply


class Host:
    """Open it with `async with`. `plugins` are loaded before, or in place of, installed ones."""

    def __init__(
        self,
        settings: Settings | None = None,
        plugins: Mapping[str, object] | None = None,
        *,
        installed: bool = True,
        resolver: Resolver | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.log = Log(self.settings[LOG_LEVEL])
        self.proxies = Proxies(self.settings)
        self.guard = Guard(self.settings[ALLOW_PRIVATE], resolver, self.proxies)
        self.plugins = Plugins(self, plugins or {}, installed=installed)
        self.resident = False
        """The process outlives a call, so work can be left to the background."""
        self.admit: Callable[[Caller], AbstractContextManager[object]] = nullcontext
        """Surrounds every call, and may refuse it. A server puts its limits here."""
        self.observers: list[Callable[[str, Mapping[str, Any]], None]] = []
        """Each is given the name and the fields of every event, and must return at once."""
        self._shared: dict[object, Any] = {}
        self._exit = AsyncExitStack()
        self._running = 0
        self._last_call = 0.0

    async def __aenter__(self) -> Self:
        self._tasks = await anyio.create_task_group().__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        self._tasks.cancel_scope.cancel()
        try:
            # The group is not shown the caller's exception, which it would wrap in a group.
            await self._tasks.__aexit__(None, None, None)
        finally:
            with anyio.move_on_after(10, shield=True):
                await self._exit.aclose()

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self.plugins.parts("tools")

    @cached_property
    def engines(self) -> dict[str, Engine]:
        return self.plugins.parts("engines")

    @cached_property
    def fetch_tiers(self) -> dict[str, FetchTier]:
        return self.plugins.parts("fetch_tiers")

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        return self.plugins.parts("extractors")

    @cached_property
    def rankers(self) -> dict[str, Ranker]:
        return self.plugins.parts("rankers")

    @cached_property
    def embedder(self) -> Embedder | None:
        return next(iter(self.plugins.parts("embedders").values()), None)

    @cached_property
    def llm(self) -> LLM | None:
        return next((llm for llm in self.plugins.parts("llms").values() if not llm.lacks()), None)

    @cached_property
    def policy(self) -> Policy | None:
        return next(iter(self.plugins.parts("policies").values()), None)

    @cached_property
    def store(self) -> Store:
        stores: dict[str, Store] = self.plugins.parts("stores")
        if not stores:
            hint = "Install outrider-store-sqlite or outrider-store-lancedb."
            raise OutriderError("not_installed", "No store is installed.", hint, status=503)
        name = self.settings[STORE].lower() or next(iter(stores))
        if name not in stores:
            raise bad_setting(f"No store named {name!r} is installed. {nearest(name, stores)}")
        return stores[name]

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return self.plugins.parts("tasks")

    @cached_property
    def job_runner(self) -> JobRunner | None:
        return next(iter(self.plugins.parts("job_runners").values()), None)

    @cached_property
    def queue(self) -> Queue:
        return self.store.queue or RecordQueue(self)

    @cached_property
    def user_agent(self) -> str:
        return f"Outrider/{VERSION} ({self.settings[CONTACT] or 'local-first web reader'})"

    @cached_property
    def http(self) -> "Client":
        from ._client import Client

        client = Client(self.guard, self.proxies, self.user_agent)
        self.on_close(client.aclose)
        return client

    def shared(self, factory: Callable[["Host"], T]) -> T:
        """Return this host's one `factory(host)`, for state that several plugins use."""
        if factory not in self._shared:
            self._shared[factory] = factory(self)
        return cast("T", self._shared[factory])

    def note(self, event: str, **fields: str | float) -> None:
        """Tell the observers what happened. The fields hold no address and no argument."""
        for observe in self.observers:
            observe(event, fields)

    def on_close(self, close: Callable[[], Awaitable[object]]) -> None:
        self._exit.push_async_callback(close)

    def spawn(self, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work` in the background, until it ends or the host closes.

        If a channel's call spawned it, then from its first request on it is that call's: it is
        counted and stopped with it. Until then it may be the upkeep of something shared.
        """
        parent = current_permit()
        permit = parent and Permit(parent.check, parent.release, parent=parent)

        async def logged() -> None:
            try:
                async with supervise(permit, once_used=True) if permit else nullcontext():
                    await work()
            except Exception as error:
                if permit is None or error is not permit.error:
                    self.log("error", "background work failed", exc_info=True)

        self._tasks.start_soon(logged)

    def reside(self) -> None:
        """Say that this process stays, and start the workers."""
        if self.resident:
            return
        self.resident = True
        for worker in self.plugins.parts("workers").values():
            self.spawn(worker.run)
        if self.tasks:
            self.spawn(lambda: self.queue.work(list(self.tasks.values())))

    async def grant(self, channel: str) -> Grant:
        if not channel:
            return Grant()
        return await self._required_policy().grant(channel)

    def _required_policy(self) -> Policy:
        if self.policy is None:
            hint = "Install outrider-policy-channels."
            raise OutriderError("not_installed", "Channels are not installed.", hint, status=503)
        return self.policy

    async def tools_for(self, channel: str) -> list[Tool]:
        return list(filter((await self.grant(channel)).allows, self.tools.values()))

    async def call_for(self, channel: str, name: str) -> Call:
        """Return the call under which a tool runs for a channel, unless it is switched off there."""
        return self._call_under(await self.grant(channel), channel, self.tool(name))

    def _call_under(self, grant: Grant, channel: str, tool: Tool) -> Call:
        if not grant.allows(tool):
            message = f"{tool.name} is switched off for the channel {channel!r}."
            hint = f"Switch the category `{tool.category}` on for it."
            raise OutriderError("tool_disabled", message, hint, status=403)
        return Call(self, grant.owner, channel, grant.online, tool_name=tool.name)

    @asynccontextmanager
    async def supervised(self, call: Call) -> AsyncIterator[None]:
        """Cancel the body, and raise, if the call's channel is deleted or loses what it needs.

        It is for work that runs outside `Host.call`, and counts nothing against a rate limit.
        """
        with network(online=call.online):
            if not call.channel:
                yield
                return
            await self._check(call)
            async with supervise(self._permit(call, parent=current_permit())):
                yield

    def _permit(
        self,
        call: Call,
        charge: Callable[[], Awaitable[None]] | None = None,
        parent: Permit | None = None,
    ) -> Permit:
        release = partial(self._required_policy().release, call.channel, call.owner)
        return Permit(partial(self._check, call), release, charge, parent)

    async def _check(self, call: Call) -> None:
        """Raise unless the channel still has all that it had when the call began."""
        grant = await self.grant(call.channel)
        if call.owner and call.owner != grant.owner:
            message = f"The channel {call.channel!r} was deleted."
            raise OutriderError("not_found", message, "Call again, in the new one.", status=404)
        is_revoked = bool(call.token_hash) and grant.token_hash not in (None, call.token_hash)
        if call.token:
            is_revoked = await self._required_policy().channel_of(call.token) != call.channel
        if is_revoked:
            hint = "Ask the admin for a new one."
            raise OutriderError("unauthorized", "The token was revoked.", hint, status=401)
        if call.tool_name:
            self._call_under(grant, call.channel, self.tool(call.tool_name))
        if call.online and not grant.online:
            raise network_off()

    async def quiet(self, seconds: float) -> None:
        """Wait until no call has run for `seconds`, so that background work yields to callers."""
        while True:
            wait = seconds if self._running else self._last_call + seconds - time.monotonic()
            if wait <= 0:
                return
            await anyio.sleep(wait)

    def tool(self, name: str) -> Tool:
        if name not in self.tools:
            message = f"No tool named {name[:60]!r} is installed."
            raise OutriderError("not_found", message, nearest(name[:60], self.tools), status=404)
        return self.tools[name]

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        caller: Caller,
        progress: Progress = _ignore,
        sampler: LLM | None = None,
        default_budget: bool = True,
        can_wait: bool = True,
    ) -> Json:
        """Run a tool for a transport. Whatever goes wrong is raised as `OutriderError`.

        Without `can_wait`, a slow call becomes a job if its tool can go on as one.
        """
        started, outcome = time.monotonic(), "cancelled"
        self._running += 1
        try:
            tool, grant = self.tool(name), await self.grant(caller.channel)
            call = self._call_under(grant, caller.channel, tool)
            refuse_mistaken(arguments, tool.suggestions)
            file_parameters = {each: tool.parameters[each] for each in tool.file_parameters}
            arguments, files = await take_files(arguments, file_parameters)
            values = prepare(tool.input_schema, arguments)
            apart: Sequence[str] = ()
            if arguments.get("max_tokens_out") is None:
                apart = tool.attachments
                values["max_tokens_out"] = tool.default_budget(values.get("detail"))
                if not default_budget:
                    del values["max_tokens_out"]
            call = replace(
                call, progress=progress, sampler=sampler, token=caller.token, files=files
            )
            with self.admit(caller):
                async with self._metered(call, tool, grant) if caller.channel else nullcontext():
                    if tool.makes_job(values):
                        reply = await self._submit(call, values)
                    elif can_wait or "background" in values:
                        reply = await self._run(tool, call, values, apart)
                    else:
                        reply = await self._run_or_submit(tool, call, values, apart)
            outcome = "ok"
            return reply
        except Exception as raised:
            error = self.explain(name, raised)
            outcome = error.reason
            raise error from None
        finally:
            self._running -= 1
            self._last_call = time.monotonic()
            elapsed = round(1000 * (self._last_call - started))
            self.log("info", "call", tool=name[:60], outcome=outcome, ms=elapsed)
            self.note("call", tool=name, outcome=outcome, seconds=self._last_call - started)

    @asynccontextmanager
    async def _metered(self, call: Call, tool: Tool, grant: Grant) -> AsyncIterator[None]:
        charge = partial(self._required_policy().charge, call.channel, tool)
        if call.token:
            # It may have been revoked since it was shown, as in a long session.
            await self._check(call)
        if grant.always_counts(tool):
            await charge()
            permit = self._permit(call)
        else:
            permit = self._permit(call, charge)
        async with supervise(permit):
            yield

    async def _submit(self, call: Call, values: Json, since: float | None = None) -> Json:
        if self.job_runner is None:
            hint = "Install outrider-tool-jobs."
            raise OutriderError("not_installed", "Jobs are not installed.", hint, status=503)
        with network(online=call.online):
            return await self.job_runner.submit(call, values, since)

    async def _run_or_submit(
        self, tool: Tool, call: Call, values: Json, apart: Sequence[str]
    ) -> Json:
        if not (tool.background and tool.background.resumes and self.job_runner):
            return await self._run(tool, call, values, apart)
        since = time.time()
        with anyio.move_on_after(self.job_runner.patience):
            return await self._run(tool, call, values, apart)
        return await self._submit(call, values, since)

    async def _run(self, tool: Tool, call: Call, values: Json, apart: Sequence[str]) -> Json:
        with anyio.move_on_after(tool.deadline), network(online=call.online):
            reply = await _reply(tool, call, values)
            budget = values.get("max_tokens_out")
            if budget is None or surely_fits(reply, budget):
                return reply
            images = {name: reply.pop(name) for name in apart if name in reply}
            return await anyio.to_thread.run_sync(fit, reply, budget, tool.cuts(values)) | images
        message = f"{tool.name} did not finish within {tool.deadline:g} s."
        raise OutriderError("route_timeout", message, "Ask for less, or try again.", status=504)

    def explain(self, tool: str, raised: Exception) -> OutriderError:
        """Return what to tell the caller of a tool that raised this. A bug is logged."""
        error = first_error(raised)
        if isinstance(error, OutriderError):
            return error
        self.log("error", "tool failed", tool=tool, exc_info=error)
        message = f"{tool} failed unexpectedly ({type(error).__name__})."
        hint = "This is a bug; please report it with the log from stderr."
        return OutriderError("internal_error", message, hint, status=500)
