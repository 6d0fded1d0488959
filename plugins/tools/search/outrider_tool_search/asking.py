"""Ask one engine one query, and say how that went."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import partial

import anyio

from outrider import Call, Engine, EngineError, Hit, Json, OutriderError, Query, content_hash
from outrider_lib_pages import CACHE_TTL

from .courier import deliver
from .settings import ENGINE_TIMEOUT, url_setting

_HINTS = {
    "blocked": "It refuses this machine for now. A SearXNG instance or a Brave key avoids that.",
    "rate_limited": "Wait, and search again.",
    "unreadable": "Its layout may have changed; upgrade Outrider.",
    "rejected": "Check the query, and the engine's settings.",
    "unavailable": "Try again later.",
    "timeout": "Try again later, or raise OUTRIDER_ENGINE_TIMEOUT.",
    "unreachable": "Check that this machine is online.",
}


@dataclass
class Answer:
    engine: str
    hits: Sequence[Hit] = field(default_factory=list)
    latency_ms: int = 0
    code: str | None = None
    """The kind of failure; None if the engine answered."""
    message: str = ""
    hint: str = ""
    skipped: bool = False
    cached: bool = False


def failure(engine: Engine, code: str, message: str, hint: str = "") -> Answer:
    return Answer(engine.name, code=code, message=message[:200], hint=hint or _HINTS[code])


def _revive(saved: Json) -> Hit:
    return replace(
        Hit(**saved), published=saved["published"] and date.fromisoformat(saved["published"])
    )


async def ask(call: Call, engine: Engine, query: Query, *, refresh: bool) -> Answer:
    host, started = call.host, time.monotonic()
    key = content_hash(repr((engine.name, host.settings[url_setting(engine.name)], query)))
    if not refresh and (saved := await host.store.get(call.owner, "search", key)):
        return Answer(engine.name, [_revive(hit) for hit in saved["hits"]], cached=True)
    answer = await _ask_live(call, engine, query)
    if answer.hits:
        hits = [asdict(h) | {"published": h.published and str(h.published)} for h in answer.hits]
        await host.store.put(call.owner, "search", key, {"hits": hits}, host.settings[CACHE_TTL])
    return replace(answer, latency_ms=round(1000 * (time.monotonic() - started)))


async def _ask_live(call: Call, engine: Engine, query: Query) -> Answer:
    seconds = call.host.settings[ENGINE_TIMEOUT]
    try:
        with anyio.fail_after(seconds):
            return Answer(
                engine.name, await engine.search(query, partial(deliver, call.host, engine))
            )
    except TimeoutError:
        return failure(engine, "timeout", f"no answer in {seconds:g} s")
    except EngineError as error:
        return failure(engine, error.kind, str(error), error.hint)
    except OutriderError as error:
        return failure(engine, "unreachable", error.message, error.hint)
    except Exception as error:
        call.host.log("warning", "engine failed", engine=engine.name, error=type(error).__name__)
        return failure(engine, "unreadable", f"the plugin failed ({type(error).__name__})")
