"""`outrider import`. The whole file is checked before anything is stored, and nothing is replaced."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from outrider import MB, Entry, Host, Json, Pin, Record, Redirect, Scope, Version, printable
from outrider_lib_core import credentials
from outrider_lib_core.index import searched_scopes
from outrider_lib_core.pages import LOGIN
from outrider_lib_core.settings import CACHE_MAX_MB

from .backup_file import Config, SecretFile, is_backup, read_backup
from .config import merge_config
from .page_file import read_pages
from .summary import counted, label

_BATCH_ENTRIES, _BATCH_BYTES = 200, 4 * MB
_CHANNEL = ("*", "channel")
_KEYS_SHOWN = 10


async def run(host: Host, options: Namespace) -> int:
    path = options.file
    report = await (_Restore(host, path).run() if is_backup(path) else _import_pages(host, path))
    print(printable("\n".join(report)))
    return 0


async def _import_pages(host: Host, path: Path) -> list[str]:
    urls = {version.page.url for version in read_pages(path)}
    await _load(host, read_pages(path))
    quota = host.settings[CACHE_MAX_MB]
    return [f"Imported {len(urls)} pages.", *await _over_quota(host, [Scope()], quota)]


async def _load(host: Host, entries: Iterable[Entry]) -> None:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        if isinstance(entry, Version):
            batch.append(replace(entry, current=False) if entry.page.is_zip else entry)
            size += len(entry.page.markdown) + (len(entry.source.body) if entry.source else 0)
        else:
            batch.append(entry)
        if len(batch) >= _BATCH_ENTRIES or size >= _BATCH_BYTES:
            await host.store.archive.load(batch)
            batch, size = [], 0
    await host.store.archive.load(batch)


async def _over_quota(host: Host, scopes: Iterable[Scope], quota_mb: float) -> list[str]:
    sizes: Counter[str] = Counter()
    for scope in {each for given in scopes for each in (given, *searched_scopes(given.owner))}:
        sizes[scope.owner] += (await host.store.archive.stats(scope)).size
    notes = []
    for owner, size in sorted(sizes.items()):
        if size > quota_mb * MB:
            whose = f"The pages of {owner}" if owner else "Your pages"
            notes.append(
                f"{whose} take {size / MB:.2f} MB, over the quota of {quota_mb:g} MB, so the next "
                f"fetch evicts some. To keep them: `outrider config set cache_max_mb "
                f"{2 * size // MB + 1}`."
            )
    return notes


@dataclass
class _Restore:
    host: Host
    path: Path
    _foreign_channels: dict[str, str] = field(default_factory=dict)
    """The owner of each channel of the file whose name another channel has here."""
    _has_other_login: bool = False
    _scopes: set[Scope] = field(default_factory=set)
    _restored: Counter[str] = field(default_factory=Counter)
    _kept: list[str] = field(default_factory=list)

    async def run(self) -> list[str]:
        records: list[Record] = []
        files: list[SecretFile] = []
        settings: Json = {}
        for item in read_backup(self.path):
            if isinstance(item, Record):
                records.append(item)
            elif isinstance(item, SecretFile):
                files.append(item)
            elif isinstance(item, Config):
                settings = item.values
        # Channels come first, so that no page is left without one that can erase it. Watches come
        # last, as a running server checks them at once, against their snapshots and with the login.
        for record in filter(_is_channel, records):
            await self._add_channel(record)
        self.host.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in files:
            await self._add_file(file)
        merge = merge_config(self.host, settings)
        await _load(self.host, self._entries())
        for record in records:
            if not _is_channel(record) and not self._is_foreign_record(record):
                await self._add_record(record)

        report = [f"Imported, or here already: {counted(self._restored)}."]
        if merge.added:
            report.append(f"Settings added: {_names(merge.added)}.")
        if merge.local:
            report.append(
                f"Settings left out, as they describe a machine or a store: {_names(merge.local)}. "
                "Set those that you need with `outrider config set`."
            )
        if merge.clashed:
            report.append(f"Settings left out, as they clash with yours: {_names(merge.clashed)}.")
        report += self._clashes()
        quota = self.host.settings[CACHE_MAX_MB]
        if self.host.settings.source(CACHE_MAX_MB.name) == "default":
            quota = CACHE_MAX_MB.parse(merge.added.get(CACHE_MAX_MB.name, quota))
        return report + await _over_quota(self.host, self._scopes, quota)

    def _clashes(self) -> list[str]:
        notes = [
            f"Another channel is named {name} here, so the file's was left out, with its token, "
            "pages and watches. To have it, delete the one here and import again."
            for name in self._foreign_channels
        ]
        if self._kept:
            shown = self._kept[:_KEYS_SHOWN]
            if more := len(self._kept) - len(shown):
                shown.append(f"{more} more")
            notes.append(f"Kept as they are here, though the file's differ: {', '.join(shown)}.")
        return notes

    async def _add_channel(self, record: Record) -> None:
        own = await self.host.store.records.get(record.owner, record.kind, record.key)
        if own and any(own.get(name) != record.value.get(name) for name in ("owner", "created_at")):
            self._foreign_channels[record.key] = record.value.get("owner", "")
        else:
            await self._add_record(record)

    def _is_foreign(self, owner: str) -> bool:
        return bool(owner) and owner in self._foreign_channels.values()

    def _is_foreign_record(self, record: Record) -> bool:
        """A channel without a token has no owner of its own, but its watches name it."""
        channel = record.value.get("channel")
        is_named = isinstance(channel, str) and channel in self._foreign_channels
        return is_named or self._is_foreign(record.owner)

    async def _add_record(self, record: Record) -> None:
        records = self.host.store.records
        is_new = await records.write(record, expected=0)
        if is_new or await records.get(record.owner, record.kind, record.key) == record.value:
            self._restored[label(record)] += 1
        else:
            self._kept.append(f"{record.kind} {record.key}")

    async def _add_file(self, file: SecretFile) -> None:
        if file.name == credentials.LOGIN_FILE:
            login = credentials.Login.parse(file.content)
            holds = login is not None and await credentials.add_login(self.host, login) == login
            self._has_other_login = not holds
        elif secret := file.content.decode(errors="replace").strip():
            own = await credentials.stored_webhook_secret(self.host)
            holds = secret == (own or await credentials.add_webhook_secret(self.host, secret))
        else:
            return
        if holds:
            self._restored[label(file)] += 1
        else:
            self._kept.append(file.name)

    def _entries(self) -> Iterator[Entry]:
        for item in read_backup(self.path):
            if not isinstance(item, Version | Redirect | Pin):
                continue
            scope = Scope(item.owner) if isinstance(item, Pin) else item.scope
            if self._is_foreign(scope.owner):
                continue
            self._scopes.add(scope)
            self._restored[label(item)] += 1
            if isinstance(item, Version) and scope.access == LOGIN and self._has_other_login:
                yield _to_be_fetched_again(item)
            else:
                yield item


def _is_channel(record: Record) -> bool:
    return (record.owner, record.kind) == _CHANNEL


def _to_be_fetched_again(version: Version) -> Version:
    """What one login saw must not answer a fetch with another."""
    details = replace(version.page.details, validators={})
    return replace(version, page=replace(version.page, fresh_until=0, details=details))


def _names(settings: Iterable[str]) -> str:
    return ", ".join(name.lower() for name in settings)
