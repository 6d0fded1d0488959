"""Add a backup's settings to config.toml."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath

import tomlkit

from outrider import Host, Json

from .files import whole_file

# ALLOW_PRIVATE opens the guard, and the same addresses are other machines on another network.
_OF_THE_MACHINE = ("STORE", "ALLOW_PRIVATE")
_PATH_ENDINGS = ("_DIR", "_FILE", "_PATH")


@dataclass
class Merge:
    added: Json = field(default_factory=dict)
    clashed: list[str] = field(default_factory=list)
    local: list[str] = field(default_factory=list)
    """Those that describe the machine or the store that the backup came from."""


def _is_local(host: Host, name: str, value: object) -> bool:
    if name in _OF_THE_MACHINE or name.endswith(_PATH_ENDINGS):
        return True
    stores = {plugin for plugin, _ in host.plugins.sources("stores").values()}
    declared = host.plugins.sources("settings")
    if name in declared and declared[name][0] in stores:
        return True
    if name in declared and declared[name][1].secret:
        return False
    return PurePosixPath(str(value)).is_absolute() or PureWindowsPath(str(value)).is_absolute()


def _service(name: str) -> str:
    return name.partition("_")[0]


def _services_set_up_otherwise(host: Host, values: Json) -> set[str]:
    """Half of each side's settings would send one side's key to the other's endpoint."""
    settings = host.settings
    declared = host.plugins.parts("settings").values()
    with_keys = {_service(setting.name) for setting in declared if setting.secret}
    differing = {
        _service(name)
        for name in settings.names
        if settings.source(name) == "environment" or settings.file_values[name] != values.get(name)
    }
    return with_keys & differing


def merge_config(host: Host, values: Json) -> Merge:
    own, merge = host.settings.file_values, Merge()
    taken = _services_set_up_otherwise(host, values)
    for name, value in values.items():
        if own.get(name) == value:
            continue
        if _is_local(host, name, value):
            merge.local.append(name)
        elif name in own or _service(name) in taken:
            merge.clashed.append(name)
        else:
            merge.added[name] = value
    if merge.added:
        path = host.settings.config_path.resolve()
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
        document.update({name.lower(): value for name, value in merge.added.items()})
        with whole_file(path) as file:
            file.write(document.as_string().encode())
    return merge
