"""`outrider doctor`: check each part, and name each remedy."""

from argparse import Namespace
from contextlib import suppress
from urllib.parse import urlsplit

import anyio

from outrider import (
    Host,
    Json,
    LocalModel,
    OutriderError,
    Scope,
    nearest,
    printable,
    proxy_address,
    proxy_unreachable,
)
from outrider_lib_core.engines import reset_health

from .call import print_json
from .engine_check import check_engines
from .plugins import declared_settings, inventory


def _row(check: str, state: str, detail: str = "", remedy: str = "") -> Json:
    return {
        "check": check,
        "ok": state != "broken",
        "state": state,
        "detail": detail,
        "remedy": remedy,
    }


def _settings(host: Host) -> list[Json]:
    known = declared_settings(host)
    rows = []
    for name in host.settings.names:
        try:
            if name in known:
                host.settings[known[name]]
            else:
                rows.append(
                    _row(
                        f"setting {name}",
                        "broken",
                        "No plugin reads it.",
                        nearest(name, map(str.lower, known)),
                    )
                )
        except OutriderError as error:
            rows.append(_row(f"setting {name}", "broken", error.message, error.hint))
    return rows or [_row("settings", "working")]


async def _is_listening(proxy: str) -> bool:
    parts = urlsplit(proxy)
    with suppress(OSError), anyio.fail_after(5):
        await (await anyio.connect_tcp(parts.hostname or "", parts.port or 0)).aclose()
        return True
    return False


async def _proxies(host: Host) -> list[Json]:
    try:
        sources = {scheme: host.proxies.source(scheme) for scheme in ("https", "http")}
    except OutriderError as error:
        return [_row("proxy", "broken", error.message, error.hint)]
    if not any(sources.values()):
        return [_row("proxy", "off", "Connections are direct.")]
    direct = ", ".join(("loopback", *host.proxies.exceptions))
    rows = []
    for scheme, source in sources.items():
        if source is None:
            rows.append(_row(f"proxy for {scheme}", "off", "Connections are direct."))
        elif not await _is_listening(source[1]):
            down = proxy_unreachable(source[1])
            rows.append(_row(f"proxy for {scheme}", "broken", down.message, down.hint))
        else:
            detail = f"{proxy_address(source[1])}, from {source[0]}; not for {direct}"
            rows.append(_row(f"proxy for {scheme}", "in use", detail))
    return rows


async def _store(host: Host) -> Json:
    try:
        await host.store.archive.check(thorough=True)
        pages = (await host.store.archive.stats(Scope())).urls
        await host.store.records.delete("", "doctor", "write")
    except OutriderError as error:
        return _row("store", "broken", error.message, error.hint)
    location = host.store.location or host.settings.data_dir
    return _row("store", "working", f"{host.store.name}, with {pages} pages in {location}")


async def _models(host: Host) -> list[Json]:
    models: list[tuple[str, LocalModel | None]] = [("reranker", r) for r in host.rankers.values()]
    rows = []
    for role, model in [*models, ("embedder", host.embedder)]:
        if model is None or model.lacks():
            continue
        try:
            why = await model.load()
        except Exception as error:
            why = f"Upgrade or uninstall it: loading raised {type(error).__name__}."
        rows.append(_row(role, "broken" if why else "working", model.name, why or ""))
    return rows


def _plugins(host: Host) -> list[Json]:
    parts = inventory(host)
    rows = [
        _row(f"{p['kind'].removesuffix('s')} {p['name']}", "off", remedy=p["lacks"])
        for p in parts
        if p["lacks"]
    ]
    remedy = "Upgrade or uninstall it."
    broken = [_row(f"plugin {p.plugin}", "broken", p.error, remedy) for p in host.plugins.problems]
    return [_row("plugins", "working", f"{len(parts) - len(rows)} parts are ready"), *broken, *rows]


async def run(host: Host, options: Namespace) -> int:
    if options.fix:
        await reset_health(host)
    if options.engines or options.save:
        rows = await check_engines(host, options.save)
    else:
        rows = [*_settings(host), *await _proxies(host), await _store(host)]
        rows += [*await _models(host), *_plugins(host)]
    if options.json:
        print_json({"checks": rows})
    for row in () if options.json else rows:
        print(
            printable(
                f"{row['state']:<15}{row['check']:<28}{row['detail']} {row['remedy']}".rstrip()
            )
        )
    return int(not all(row["ok"] for row in rows))
