"""`outrider export`."""

import json
import os
from argparse import Namespace
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import IO

from outrider import Host, each_of, invalid, printable
from outrider_lib_core import credentials

from .backup_file import BackupWriter, Config, Item, SecretFile
from .files import whole_file
from .page_file import write_pages
from .summary import counted, label


async def run(host: Host, options: Namespace) -> int:
    path = _free_path(options.file)
    with whole_file(path) as file:
        report = await (_everything if options.all else _pages)(host, file, path)
    print(printable(report))
    return 0


def _free_path(path: Path) -> Path:
    if os.path.lexists(path):
        raise invalid(f"{path} exists already.", "Choose another path.")
    return path


async def _pages(host: Host, file: IO[bytes], path: Path) -> str:
    exported = await write_pages(host, file, path.parent)
    left_out = {
        "pages read with credentials": len(exported.private),
        "pages read whole or by a selector": len(exported.other_views),
        "pages of channels": len(exported.of_channels),
        "redirects": exported.redirects,
    }
    parts = [f"{count} {name}" for name, count in left_out.items() if count]
    parts.append("any watches, channels, providers, login and settings")
    return (
        f"Wrote {exported.pages} pages ({exported.snapshots} snapshots) to {path}.\n"
        f"Left out: {'; '.join(parts)}. `outrider export --all FILE` writes everything."
    )


async def _items(host: Host) -> AsyncIterator[Item]:
    # Records are read first, so the snapshots that they name are in the dump that follows.
    async for record in each_of(partial(host.store.records.scan, None, None)):
        if record.expires_at is None and not credentials.is_credential(record):
            yield record
    async for entry in each_of(partial(host.store.archive.dump, None)):
        yield entry
    if login := await credentials.stored_login(host):
        yield SecretFile(credentials.LOGIN_FILE, json.dumps(login.state).encode())
    if secret := await credentials.stored_webhook_secret(host):
        yield SecretFile(credentials.SECRET_FILE, secret.encode())
    if values := host.settings.file_values:
        # TOML has dates, which a setting reads as text.
        yield Config(json.loads(json.dumps(values, default=str)))


async def _everything(host: Host, file: IO[bytes], path: Path) -> str:
    writer = BackupWriter(file)
    counts: Counter[str] = Counter()
    async for item in _items(host):
        writer.add(item)
        counts[label(item)] += 1
    writer.finish()
    return (
        f"Wrote to {path}: {counted(counts)}.\n"
        "It holds any logins and keys in the clear, so keep it private. "
        "Settings in the environment are not in it."
    )
