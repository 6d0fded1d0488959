"""Ask the engines together, stop waiting when there is enough, and fall back when there is not."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio

from outrider import Call, Engine, Filter, Hit, Query, Scope
from outrider_lib_core.engines import EngineOutcome, ask, choose, health_of
from outrider_lib_core.evidence import plain
from outrider_lib_core.index import by_keywords

from .candidates import merge
from .request import SearchRequest

CACHE = "cache"
_FAST_SECONDS = 0.9
_GRACE_SECONDS, _PATIENT_SECONDS = 0.4, 2.5
_THIN = 3
# Engines with a later priority cover one corner of the web, and cannot stand in for the others.
_BROAD = 50


@dataclass
class EnginePool:
    outcomes: list[EngineOutcome] = field(default_factory=list)
    broad: set[str] = field(default_factory=set)
    signals: list[str] = field(default_factory=list)

    def has_broad(self, outcomes: Sequence[EngineOutcome]) -> bool:
        return not self.broad or any(a.hits and a.engine in self.broad for a in outcomes)


async def from_cache(call: Call, request: SearchRequest, limit: int) -> list[EngineOutcome]:
    outcomes = []
    filters = [Filter(f"*{domain}*") for domain in request.domains.include] or [Filter()]
    for question in request.questions:
        for where in filters:
            matches = await by_keywords(call, Scope(call.owner), question, where, limit)
            hits = [
                Hit(
                    m.page.url,
                    m.page.title,
                    plain(m.page.markdown[m.passage.start : m.passage.end]),
                )
                for m in matches.items
            ]
            outcomes.append(EngineOutcome(CACHE, hits, cached=True))
    return outcomes


async def gather(call: Call, request: SearchRequest) -> EnginePool:
    first, *fallbacks = await choose(call.host, request.queries[0].category, request.engines)
    broad = {e.name for each in (first, *fallbacks) for e in each if e.priority < _BROAD}
    pool = EnginePool(broad=broad)
    deadline = time.monotonic() + (_FAST_SECONDS if request.depth == "fast" else math.inf)
    await _round(call, first, request, pool, deadline)
    for engines in fallbacks:
        count = len(merge(pool.outcomes, request))
        enough = count >= min(_THIN, request.max_results) and pool.has_broad(pool.outcomes)
        if enough or time.monotonic() >= deadline:
            break
        names = ", ".join(engine.name for engine in engines)
        pool.signals.append(f"Asked {names}: {_shortfall(pool.outcomes, count)}.")
        await _round(call, engines, request, pool, deadline)
    failed = any(outcome.code for outcome in pool.outcomes)
    if failed and not merge(pool.outcomes, request) and not request.force_refresh:
        stored = await from_cache(call, request, 2 * request.max_results)
        if merge(stored, request):
            pool.signals.append(f"Answered from stored pages: {_shortfall(pool.outcomes, 0)}.")
            pool.outcomes += stored
    return pool


def _shortfall(outcomes: Sequence[EngineOutcome], count: int) -> str:
    failures = dict.fromkeys(
        f"{outcome.engine} {outcome.code}" for outcome in outcomes if outcome.code
    )
    return ", ".join([*failures, f"{count} results"])


async def _round(
    call: Call,
    engines: Sequence[Engine],
    request: SearchRequest,
    pool: EnginePool,
    deadline: float,
) -> None:
    pairs = [(engine, query) for engine in engines for query in request.queries]
    outcomes: dict[int, EngineOutcome] = {}
    arrived, started = anyio.Semaphore(0), time.monotonic()
    # Resting is pointless when nobody else is left to ask.
    insist = all(
        [(await health_of(call.host, e.name))["resting_for"] for e in engines if not e.lacks()]
    )

    async def one(index: int, engine: Engine, query: Query) -> None:
        try:
            outcomes[index] = await ask(
                call, engine, query, refresh=request.force_refresh, insist=insist
            )
        finally:
            arrived.release()

    # In the background, a slow engine still ends up in the cache and in its record of health.
    for index, pair in enumerate(pairs):
        call.host.spawn(partial(one, index, *pair))
    for _ in pairs:
        with anyio.move_on_after(deadline - time.monotonic()) as waiting:
            await arrived.acquire()
        if waiting.cancelled_caught:
            break
        got = list(outcomes.values())
        covered = {pairs[index][1] for index, outcome in outcomes.items() if outcome.hits}
        if request.depth != "deep" and len(covered) == len(request.queries):
            enough = len(merge(got, request)) >= request.max_results and pool.has_broad(got)
            deadline = min(
                deadline, time.monotonic() + (_GRACE_SECONDS if enough else _PATIENT_SECONDS)
            )
    waited = round(1000 * (time.monotonic() - started))
    for index, (engine, _) in enumerate(pairs):
        late = EngineOutcome.skip(engine, "slow", f"no answer in {waited} ms")
        late.latency_ms = waited
        pool.outcomes.append(outcomes.get(index, late))
