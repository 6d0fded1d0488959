"""Erase pages from everywhere that holds their text. After a crash, running it again finishes."""

from collections.abc import Collection
from functools import partial

import anyio

from outrider import Filter, Host, OutriderError, Pin, each_of

from ..pages import forget_memory
from .indexer import Indexer, searched_scopes


async def erase(host: Host, owner: str, urls: Collection[str]) -> None:
    """Erase these addresses in every scope and view, with the caches that may quote them."""
    store, indexer = host.store, host.shared(Indexer)
    with anyio.CancelScope(shield=True):
        try:
            await store.archive.remove(owner, urls)
        except OutriderError as error:
            if error.reason != "disk_full":
                raise
            for scope in searched_scopes(owner):
                await store.index.clear(scope)
            await store.archive.remove(owner, urls)
        await store.records.forget(owner, caches=True)
        await forget_memory(host, owner)
        for scope in searched_scopes(owner):
            await indexer.purge(scope)
        # The caches' text is in the archive's files too, until these are scrubbed once more.
        await store.archive.remove(owner, [])


async def erase_owner(host: Host, owner: str) -> None:
    """Erase all that an owner has: pages, pins and records."""
    archive = host.store.archive
    await host.store.records.forget(owner)
    entries = each_of(partial(archive.dump, owner))
    for holder in {entry.holder async for entry in entries if isinstance(entry, Pin)}:
        await archive.pin(owner, holder, [])
    addresses = each_of(partial(archive.addresses, owner, Filter()))
    await erase(host, owner, {address.url async for address in addresses})
