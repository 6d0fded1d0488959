"""Name and count a backup's items, for the reports of `export` and `import`."""

from collections import Counter

from outrider import Pin, Record, Redirect, Version

from .backup_file import Item, SecretFile

_PAGES, _SNAPSHOTS, _OTHER = "current pages", "older snapshots", "other records"
_KINDS = {"watch": "watches", "channel": "channels", "job": "jobs"}
_PLACES = {_PAGES: -2, _SNAPSHOTS: -1, _OTHER: 1}


def label(item: Item) -> str:
    match item:
        case Version():
            return _PAGES if item.current else _SNAPSHOTS
        case Redirect():
            return "redirects"
        case Pin():
            return "pins"
        case Record():
            return _KINDS.get(item.kind, _OTHER)
        case SecretFile():
            return item.name
    return "config.toml"


def counted(counts: Counter[str]) -> str:
    names = sorted(counts, key=lambda name: _PLACES.get(name, 0))
    return ", ".join(f"{name} ({counts[name]})" for name in names) or "nothing"
