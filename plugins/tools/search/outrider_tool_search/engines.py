"""Ask the engines together, stop waiting when there is enough, and fall back when there is not."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio

from outrider import Call, Engine, Filter, Hit, Json, Query, Scope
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
class Outcomes:
    answers: list[EngineOutcome] = field(default_factory=list)
    broad: set[str] = field(default_factory=set)
    signals: list[str] = field(default_factory=list)

    def has_broad(self, answers: Sequence[EngineOutcome]) -> bool:
        return not self.broad or any(a.hits and a.engine in self.broad for a in answers)


async def from_cache(call: Call, request: SearchRequest, limit: int) -> list[EngineOutcome]:
    answers = []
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
            answers.append(EngineOutcome(CACHE, hits, cached=True))
    return answers


async def gather(call: Call, request: SearchRequest, arguments: Json) -> Outcomes:
    first, *fallbacks = await choose(
        call.host, request.queries[0].category, arguments.get("search_engines", ())
    )
    broad = {e.name for each in (first, *fallbacks) for e in each if e.priority < _BROAD}
    outcomes = Outcomes(broad=broad)
    deadline = time.monotonic() + (
        _FAST_SECONDS if arguments["search_depth"] == "fast" else math.inf
    )
    await _round(call, first, request, arguments, outcomes, deadline)
    for engines in fallbacks:
        count = len(merge(outcomes.answers, request))
        enough = count >= min(_THIN, arguments["max_results"]) and outcomes.has_broad(
            outcomes.answers
        )
        if enough or time.monotonic() >= deadline:
            break
        names = ", ".join(engine.name for engine in engines)
        outcomes.signals.append(f"Asked {names}: {_shortfall(outcomes.answers, count)}.")
        await _round(call, engines, request, arguments, outcomes, deadline)
    failed = any(answer.code for answer in outcomes.answers)
    if failed and not merge(outcomes.answers, request) and not arguments.get("force_refresh"):
        stored = await from_cache(call, request, 2 * arguments["max_results"])
        if merge(stored, request):
            outcomes.signals.append(
                f"Answered from stored pages: {_shortfall(outcomes.answers, 0)}."
            )
            outcomes.answers += stored
    return outcomes


def _shortfall(answers: Sequence[EngineOutcome], count: int) -> str:
    failures = dict.fromkeys(f"{answer.engine} {answer.code}" for answer in answers if answer.code)
    return ", ".join([*failures, f"{count} results"])


async def _round(
    call: Call,
    engines: Sequence[Engine],
    request: SearchRequest,
    arguments: Json,
    outcomes: Outcomes,
    deadline: float,
) -> None:
    asks = [(engine, query) for engine in engines for query in request.queries]
    answers: dict[int, EngineOutcome] = {}
    arrived, started = anyio.Semaphore(0), time.monotonic()
    # Resting is pointless when nobody else is left to ask.
    insist = all(
        [(await health_of(call.host, e.name))["resting_for"] for e in engines if not e.lacks()]
    )

    async def one(index: int, engine: Engine, query: Query) -> None:
        try:
            refresh = arguments.get("force_refresh", False)
            answers[index] = await ask(call, engine, query, refresh=refresh, insist=insist)
        finally:
            arrived.release()

    # In the background, a slow engine still ends up in the cache and in its record of health.
    for index, pair in enumerate(asks):
        call.host.spawn(partial(one, index, *pair))
    for _ in asks:
        with anyio.move_on_after(deadline - time.monotonic()) as waiting:
            await arrived.acquire()
        if waiting.cancelled_caught:
            break
        got = list(answers.values())
        covered = {asks[index][1] for index, answer in answers.items() if answer.hits}
        if arguments["search_depth"] != "deep" and len(covered) == len(request.queries):
            enough = len(merge(got, request)) >= arguments["max_results"] and outcomes.has_broad(
                got
            )
            deadline = min(
                deadline, time.monotonic() + (_GRACE_SECONDS if enough else _PATIENT_SECONDS)
            )
    waited = round(1000 * (time.monotonic() - started))
    for index, (engine, _) in enumerate(asks):
        late = EngineOutcome.skip(engine, "slow", f"no answer in {waited} ms")
        late.latency_ms = waited
        outcomes.answers.append(answers.get(index, late))
