"""Each engine's pace and breaker. They are in the store, so all processes and restarts share them."""

import time

from outrider import Host, Json

# A service counts the machine's requests, whoever made them.
_OWNER, _KIND = "*", "engine"
_REFUSALS = ("blocked", "rate_limited")
_FAILURES_TO_OPEN = 3
_FIRST_REST = {"blocked": 600.0, "rate_limited": 60.0}
_SHORT_REST, _LONGEST_REST, _LONGEST_ASKED = 30.0, 3600.0, 86400.0


async def health_of(host: Host, name: str) -> Json:
    """`resting_for` is the seconds until the engine is asked again."""
    record = await host.store.get(_OWNER, _KIND, name) or {}
    resting = max(record.get("rest_until", 0) - time.time(), 0)
    code = record.get("code")
    return {
        "state": code or ("working" if record.get("answered_at") else "unknown"),
        "message": record.get("message", ""),
        "failures": record.get("failures", 0),
        "resting_for": round(resting),
        "refused": code in _REFUSALS,
    }


async def reset_health(host: Host, name: str | None = None) -> None:
    """Of one engine, or of all."""
    await (host.store.put(_OWNER, _KIND, name, None) if name else host.store.forget(_OWNER, _KIND))


async def take_turn(host: Host, name: str, interval: float, patience: float) -> float:
    """Return the seconds until this request may go. Past `patience`, no turn is taken."""
    wait = 0.0

    def reserve(record: Json | None) -> Json | None:
        nonlocal wait
        now = time.time()
        wait = max((record or {}).get("next_at", 0) - now, 0)
        return record if wait > patience else (record or {}) | {"next_at": now + wait + interval}

    if interval:
        await host.store.update(_OWNER, _KIND, name, reserve)
    else:
        reserve(await host.store.get(_OWNER, _KIND, name))
    return wait


async def hold_back(host: Host, name: str, seconds: float) -> None:
    until = time.time() + min(seconds, _LONGEST_ASKED)

    def delay(record: Json | None) -> Json:
        return (record or {}) | {"next_at": max((record or {}).get("next_at", 0), until)}

    await host.store.update(_OWNER, _KIND, name, delay)


async def note_outcome(
    host: Host, name: str, code: str | None, message: str, retry_after: float | None
) -> None:
    def change(old: Json | None) -> Json:
        now, record = time.time(), old or {}
        if code is None:
            return {"next_at": record.get("next_at", 0), "answered_at": now}
        # A rejected query says nothing about the next one.
        failures = record.get("failures", 0) + (code != "rejected")
        rest = 0.0
        if retry_after is not None:
            rest = min(retry_after, _LONGEST_ASKED)
            record["next_at"] = now + rest
        elif code in _REFUSALS:
            rest = min(_FIRST_REST[code] * 2 ** min(failures - 1, 8), _LONGEST_REST)
        elif code != "rejected" and failures >= _FAILURES_TO_OPEN:
            rest = _SHORT_REST * 2 ** min(failures - _FAILURES_TO_OPEN, 4)
        return record | {
            "failures": failures,
            "code": code,
            "message": message,
            "rest_until": now + rest,
        }

    await host.store.update(_OWNER, _KIND, name, change)
