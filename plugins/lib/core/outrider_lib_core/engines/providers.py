"""The admin's search providers: engines or instances that are asked first, in order."""

from collections.abc import Callable

from outrider import (
    Engine,
    Host,
    Json,
    OutriderError,
    clean_url,
    content_hash,
    invalid,
    nearest,
    split_credentials,
)

from .health import health_of, reset_health
from .names import allowed_engines
from .outcome import probe

_KEY = ("*", "settings", "providers")
_MOST = 20


async def _saved(host: Host) -> list[Json]:
    return list((await host.store.records.get(*_KEY) or {}).get("list", []))


async def _edit(host: Host, change: Callable[[list[Json]], list[Json]]) -> None:
    await host.store.records.update(
        *_KEY, lambda old: {"list": change((old or {}).get("list", []))}
    )


def _engine(host: Host, row: Json) -> Engine | None:
    """None if the engine has been uninstalled, or ENGINES rules it out."""
    engine = host.engines.get(row["engine"])
    if engine is None or row["engine"] not in (allowed_engines(host) or host.engines):
        return None
    return engine.instance(row["id"], row["url"]) if row["url"] else engine


def _find(rows: list[Json], name: str) -> Json:
    if row := next((row for row in rows if row["id"] == name), None):
        return row
    raise OutriderError(
        "not_found", "There is no such provider.", "See GET /providers.", status=404
    )


async def engines(host: Host) -> list[Engine]:
    return [engine for row in await _saved(host) if (engine := _engine(host, row))]


async def listing(host: Host) -> Json:
    rows = [
        row | {"url": split_credentials(row["url"])[0], "health": await health_of(host, row["id"])}
        for row in await _saved(host)
    ]
    installed = [
        {"id": name, "lacks": host.engines[name].lacks(), "health": await health_of(host, name)}
        for name in allowed_engines(host) or host.engines
        if name in host.engines
    ]
    return {"providers": rows, "engines": installed}


async def add(host: Host, kind: str, address: str) -> str:
    url = clean_url(address) if address.strip() else ""
    row = {"id": f"{kind}_{content_hash(url)[:6]}" if url else kind, "engine": kind, "url": url}
    if kind not in (usable := allowed_engines(host) or host.engines) or kind not in host.engines:
        raise invalid(
            f"{kind[:40]!r} is not installed, or not in ENGINES.", nearest(kind[:40], usable)
        )
    if (engine := _engine(host, row)) is None:
        raise invalid(f"{kind} has no instances of its own.", "Leave out the url.")
    if lack := engine.lacks():
        raise invalid(f"{kind} lacks {lack}.", "Give its url, or set what it lacks.")

    def append(rows: list[Json]) -> list[Json]:
        if row in rows or len(rows) >= _MOST:
            message = f"That provider is listed already, or {_MOST} are."
            raise OutriderError("conflict", message, "Remove one first.", status=409)
        return [*rows, row]

    await _edit(host, append)
    return row["id"]


async def move(host: Host, name: str, position: int) -> None:
    def reorder(rows: list[Json]) -> list[Json]:
        others = [row for row in rows if row["id"] != name]
        return [*others[:position], _find(rows, name), *others[position:]]

    await _edit(host, reorder)


async def remove(host: Host, name: str) -> None:
    doomed = _find(await _saved(host), name)
    await _edit(host, lambda rows: [row for row in rows if row != doomed])
    if name not in host.engines:
        await reset_health(host, name)


async def test(host: Host, name: str) -> Json:
    engine = _engine(host, _find(await _saved(host), name))
    if engine is None:
        return {"ok": False, "message": "Its engine is not installed, or not in ENGINES."}
    answer, _ = await probe(host, engine)
    outcome = {"ok": not answer.code, "results": len(answer.hits), "latency_ms": answer.latency_ms}
    return outcome | ({"message": answer.message, "hint": answer.hint} if answer.code else {})
