"""Ask the engines together, stop waiting when there is enough, and fall back when there is not."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio

from outrider import Call, Engine, Filter, Hit, Json, Query, Shelf
from outrider_lib_evidence import plain
from outrider_lib_pool.asking import Answer, ask
from outrider_lib_pool.choosing import choose
from outrider_lib_pool.health import health_of

from .merging import merge
from .wishes import Wishes

CACHE = "cache"
_FAST_SECONDS = 0.9
_GRACE_SECONDS, _PATIENT_SECONDS = 0.4, 2.5
_THIN = 3
# Engines with a later priority cover one corner of the web, and cannot stand in for the others.
_BROAD = 50


@dataclass
class Gathered:
    answers: list[Answer] = field(default_factory=list)
    broad: set[str] = field(default_factory=set)
    signals: list[str] = field(default_factory=list)

    def has_broad(self, answers: Sequence[Answer]) -> bool:
        return not self.broad or any(a.hits and a.engine in self.broad for a in answers)


async def from_cache(call: Call, wishes: Wishes, limit: int) -> list[Answer]:
    answers = []
    filters = [Filter(f"*{domain}*") for domain in wishes.domains.include] or [Filter()]
    for question in wishes.questions:
        for where in filters:
            matches = await call.host.store.keyword(Shelf(call.owner), question, where, limit)
            hits = [
                Hit(m.page.url, m.page.title, plain(m.page.markdown[m.start : m.end]))
                for m in matches
            ]
            answers.append(Answer(CACHE, hits, cached=True))
    return answers


async def gather(call: Call, wishes: Wishes, arguments: Json) -> Gathered:
    first, *fallbacks = await choose(
        call.host, wishes.queries[0].category, arguments.get("search_engines", ())
    )
    broad = {e.name for each in (first, *fallbacks) for e in each if e.priority < _BROAD}
    gathered = Gathered(broad=broad)
    deadline = time.monotonic() + (
        _FAST_SECONDS if arguments["search_depth"] == "fast" else math.inf
    )
    await _round(call, first, wishes, arguments, gathered, deadline)
    for engines in fallbacks:
        count = len(merge(gathered.answers, wishes))
        enough = count >= min(_THIN, arguments["max_results"]) and gathered.has_broad(
            gathered.answers
        )
        if enough or time.monotonic() >= deadline:
            break
        names = ", ".join(engine.name for engine in engines)
        gathered.signals.append(f"Asked {names}: {_shortfall(gathered.answers, count)}.")
        await _round(call, engines, wishes, arguments, gathered, deadline)
    failed = any(answer.code for answer in gathered.answers)
    if failed and not merge(gathered.answers, wishes) and not arguments.get("force_refresh"):
        stored = await from_cache(call, wishes, 2 * arguments["max_results"])
        if merge(stored, wishes):
            gathered.signals.append(
                f"Answered from stored pages: {_shortfall(gathered.answers, 0)}."
            )
            gathered.answers += stored
    return gathered


def _shortfall(answers: Sequence[Answer], count: int) -> str:
    failures = dict.fromkeys(f"{answer.engine} {answer.code}" for answer in answers if answer.code)
    return ", ".join([*failures, f"{count} results"])


async def _round(
    call: Call,
    engines: Sequence[Engine],
    wishes: Wishes,
    arguments: Json,
    gathered: Gathered,
    deadline: float,
) -> None:
    asks = [(engine, query) for engine in engines for query in wishes.queries]
    answers: dict[int, Answer] = {}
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
        if arguments["search_depth"] != "deep" and len(covered) == len(wishes.queries):
            enough = len(merge(got, wishes)) >= arguments["max_results"] and gathered.has_broad(got)
            deadline = min(
                deadline, time.monotonic() + (_GRACE_SECONDS if enough else _PATIENT_SECONDS)
            )
    waited = round(1000 * (time.monotonic() - started))
    for index, (engine, _) in enumerate(asks):
        late = Answer.skip(engine, "slow", f"no answer in {waited} ms")
        late.latency_ms = waited
        gathered.answers.append(answers.get(index, late))
