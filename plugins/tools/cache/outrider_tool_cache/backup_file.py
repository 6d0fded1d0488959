"""The whole-store export: a header, an item on each line, and a last line with their checksum."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any

from outrider import (
    Entry,
    Json,
    Page,
    PageDetails,
    Pin,
    Record,
    Redirect,
    Scope,
    Source,
    Version,
    invalid,
    new_version,
)
from outrider_lib_core.credentials import LOGIN_FILE, SECRET_FILE

from .files import NOTHING_IMPORTED, decode, encode, lines, reading_line

FORMAT_VERSION = 1
_HEADER = "outrider_backup"


@dataclass(frozen=True)
class SecretFile:
    """The login or the webhook secret, as a file of the data folder would hold it."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Config:
    values: Json
    """What config.toml holds, by the settings' names."""


Item = Entry | Record | SecretFile | Config


class BackupWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._digest = file, hashlib.sha256()
        file.write(encode({_HEADER: FORMAT_VERSION}))

    def add(self, item: Item) -> None:
        line = encode(_row(item))
        self._digest.update(line)
        self._file.write(line)

    def finish(self) -> None:
        self._file.write(encode({"type": "end", "sha256": self._digest.hexdigest()}))


def is_backup(path: Path) -> bool:
    for number, line in lines(path):
        with reading_line(path, number):
            return _HEADER in decode(line)
    raise invalid(f"{path} is empty.", NOTHING_IMPORTED)


def read_backup(path: Path) -> Iterator[Item]:
    """Only reading to the end shows that the file is whole."""
    rest, digest = lines(path), hashlib.sha256()
    _, header = next(rest)
    if (version := decode(header)[_HEADER]) != FORMAT_VERSION:
        message = f"{path} has format {version!r}, and this release reads {FORMAT_VERSION}."
        raise invalid(message, f"{NOTHING_IMPORTED} Upgrade Outrider.")
    hint = f"{NOTHING_IMPORTED} Copy or export it again."
    for number, line in rest:
        with reading_line(path, number):
            row = decode(line)
            item = None if row["type"] == "end" else _item(row)
        if item is None:
            if row.get("sha256") != digest.hexdigest() or next(rest, None):
                raise invalid(f"{path} was changed after it was written.", hint)
            return
        digest.update(f"{line}\n".encode())
        yield item
    raise invalid(f"{path} is cut off: its last line is missing.", hint)


def _fields(value: Any) -> Json:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _row(item: Item) -> Json:
    match item:
        case Version(page=page, source=source):
            row = {"type": "version"} | _fields(item) | {"scope": _fields(item.scope)}
            row["page"] = _fields(page) | {"details": _fields(page.details)}
            if source:
                row["source"] = {"content_type": source.content_type, "body": _text(source.body)}
            return row
        case Redirect():
            return {"type": "redirect"} | _fields(item) | {"scope": _fields(item.scope)}
        case Pin():
            return {"type": "pin"} | _fields(item)
        case Record():
            names = ("owner", "kind", "key", "value", "due_at")
            return {"type": "record"} | {name: getattr(item, name) for name in names}
        case SecretFile():
            return {"type": "file", "name": item.name, "content": _text(item.content)}
        case Config():
            return {"type": "config", "values": item.values}


def _item(row: Json) -> Item:
    match row["type"]:
        case "version":
            page = Page(**row["page"] | {"details": PageDetails(**row["page"]["details"])})
            source = None
            if kept := row["source"]:
                source = Source(kept["content_type"], base64.b64decode(kept["body"]))
            scope = Scope(**row["scope"])
            return Version(scope, page, row["seen_at"], row["order"], row["current"], source)
        case "redirect":
            scope = Scope(**row["scope"])
            return Redirect(scope, row["view"], row["url"], row["target"], row["fresh_until"])
        case "pin":
            return Pin(row["owner"], row["holder"], row["content_hash"])
        case "record":
            place = row["owner"], row["kind"], row["key"]
            return Record(*place, row["value"], new_version(), row["due_at"])
        case "file" if row["name"] in (LOGIN_FILE, SECRET_FILE):
            return SecretFile(row["name"], base64.b64decode(row["content"]))
        case "config":
            return Config(dict(row["values"]))
    raise ValueError("it holds nothing that this release knows")
