"""The hooks. Each is synchronous, only registers, and may leave out its `host` argument."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

from ._contracts.engine import Engine
from ._contracts.jobs import JobRunner
from ._contracts.models import LLM, Embedder, Ranker
from ._contracts.page import Extractor, FetchTier
from ._contracts.part import Worker
from ._contracts.policy import Policy
from ._contracts.queue import Task
from ._contracts.store import Store
from ._contracts.tool import Tool
from ._contracts.transport import Command, Transport
from ._settings import Setting

if TYPE_CHECKING:
    from ._host import Host

GROUP = "outrider"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def tools(host: "Host") -> Iterable[Tool]:
    """Tools, offered on every transport."""


@hookspec
def engines(host: "Host") -> Iterable[Engine]:
    """Search engines."""


@hookspec
def fetch_tiers(host: "Host") -> Iterable[FetchTier]:
    """Ways to get a page, tried cheapest first."""


@hookspec
def extractors(host: "Host") -> Iterable[Extractor]:
    """Converters from a reply to markdown; the first that accepts a reply gets it."""


@hookspec
def rankers(host: "Host") -> Iterable[Ranker]:
    """Models that score passages against a question; the first is used."""


@hookspec
def embedders(host: "Host") -> Iterable[Embedder]:
    """Models that turn text into vectors; the first is used."""


@hookspec
def llms(host: "Host") -> Iterable[LLM]:
    """Language models; the first that lacks nothing is used."""


@hookspec
def stores(host: "Host") -> Iterable[Store]:
    """Stores; the `STORE` setting picks one, or else the first is used."""


@hookspec
def policies(host: "Host") -> Iterable[Policy]:
    """What channels may do; the first is used."""


@hookspec
def transports(host: "Host") -> Iterable[Transport]:
    """Protocols that `outrider serve` carries."""


@hookspec
def workers(host: "Host") -> Iterable[Worker]:
    """Background work, started by every server."""


@hookspec
def tasks(host: "Host") -> Iterable[Task]:
    """Work on due records, which the resident processes of one store share."""


@hookspec
def job_runners(host: "Host") -> Iterable[JobRunner]:
    """What takes the calls that run in the background; the first is used."""


@hookspec
def commands(host: "Host") -> Iterable[Command]:
    """Commands of the `outrider` program."""


@hookspec
def settings(host: "Host") -> Iterable[Setting[Any]]:
    """The settings that the plugin reads."""
