"""`outrider index`: do now what searches and a running server do bit by bit."""

import shutil
import sys
from argparse import Namespace
from functools import partial

import anyio

from outrider import Host, Scope, each_of
from outrider_lib_core.index import Indexer, searched_scopes

_BAR_WIDTH = 24
_ERASE_LINE = "\r\x1b[K"


class _ProgressBar:
    """Redraws itself on a terminal; elsewhere it is a line for each tenth of the work."""

    def __init__(self, verb: str, total: int) -> None:
        self._verb, self._total = verb, total
        self._tenth = -1
        self.done_before = 0

    async def __call__(self, done: float, total: float | None = None, message: str = "") -> None:
        pages = min(self.done_before + int(done), self._total)
        share = pages / self._total if self._total else 1
        line = f"{pages} of {self._total} pages {self._verb}"
        if sys.stderr.isatty():
            bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH)
            shown = f"[{bar}] {line}"[: shutil.get_terminal_size().columns - 1]
            print(f"{_ERASE_LINE}{shown}", end="", file=sys.stderr, flush=True)
        elif int(share * 10) != self._tenth:
            self._tenth = int(share * 10)
            print(line, file=sys.stderr)


def _erase_bar() -> None:
    if sys.stderr.isatty():
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


async def run(host: Host, options: Namespace) -> int:
    try:
        sizes = await _sizes(host)
        await _index(host, sizes)
        return await _embed(host, sizes)
    except anyio.get_cancelled_exc_class():
        _erase_bar()
        print("Stopped. `outrider index` goes on from here.", file=sys.stderr)
        raise


async def _sizes(host: Host) -> dict[Scope, int]:
    archive, sizes = host.store.archive, {}
    async for owner in each_of(archive.owners):
        for scope in searched_scopes(owner):
            if pages := (await archive.stats(scope)).urls:
                sizes[scope] = pages
    return sizes


async def _index(host: Host, sizes: dict[Scope, int]) -> None:
    indexer, bar = host.shared(Indexer), _ProgressBar("indexed", sum(sizes.values()))
    for scope, pages in sizes.items():
        await bar(0)
        await indexer.repairing(partial(indexer.update, scope, bar))
        await bar(pages)
        bar.done_before += pages
    _erase_bar()
    print(f"{sum(sizes.values())} pages can be found by keyword.")


async def _embed(host: Host, sizes: dict[Scope, int]) -> int:
    indexer, total = host.shared(Indexer), sum(sizes.values())
    if not host.store.index.holds_vectors:
        print(
            f"Nothing was embedded: the {host.store.name} store searches by keywords alone. "
            "For search by meaning: `outrider config set store lancedb`."
        )
        return 0
    if indexer.embedder is None:
        print("Nothing was embedded: no embedder is switched on. See the setting `embedder`.")
        return 0
    if total and (reason := await indexer.embedder.load()):
        print(f"Nothing was embedded: {reason}", file=sys.stderr)
        return 1
    bar, finished, left = _ProgressBar("embedded", total), 0, 0

    async def finish(scope: Scope) -> int:
        await indexer.update(scope)
        bar.done_before = finished + sizes[scope] - await indexer.unembedded(scope)
        await bar(0)
        unembedded = await indexer.embed(scope, progress=bar)
        await host.store.index.compact(scope)
        return unembedded

    for scope, pages in sizes.items():
        left += await indexer.repairing(partial(finish, scope))
        finished += pages
    _erase_bar()
    print(f"{total - left} pages can be found by meaning.")
    if left:
        print(f"{left} pages are left. Run `outrider index` again.", file=sys.stderr)
    return 1 if left else 0
