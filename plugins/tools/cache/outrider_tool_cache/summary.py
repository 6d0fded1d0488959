"""Name and count a backup's items, for the reports of `export` and `import`."""

from collections import Counter

from outrider import Pin, Record, Redirect, Version

from .backup_file import Item, SecretFile


def label(item: Item) -> str:
    match item:
        case Version():
            return "current pages" if item.current else "older snapshots"
        case Redirect():
            return "redirects"
        case Pin():
            return "pins"
        case Record():
            return f"{item.kind} records"
        case SecretFile():
            return item.name
    return "config.toml"


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items()) or "nothing"
