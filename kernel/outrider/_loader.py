"""Load plugins one at a time, so that a broken one is reported and the rest run."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from . import _hooks

if TYPE_CHECKING:
    from ._host import Host


@dataclass(frozen=True)
class Problem:
    plugin: str
    error: str


class Plugins:
    def __init__(self, host: "Host", given: Mapping[str, object], *, installed: bool) -> None:
        self._host = host
        self._manager = pluggy.PluginManager(_hooks.GROUP)
        self._manager.add_hookspecs(_hooks)
        self._parts: dict[str, dict[str, tuple[str, Any]]] = {}
        self.problems: list[Problem] = []
        self.hooks = [name for name in vars(self._manager.hook) if not name.startswith("_")]
        for name, plugin in given.items():
            self._register(plugin, name)
        found = entry_points(group=_hooks.GROUP) if installed else ()
        for point in sorted(found, key=lambda point: point.name):
            self._load(point)

    def _register(self, plugin: object, name: str) -> None:
        self._manager.register(plugin, name)
        callers = self._manager.get_hookcallers(plugin) or ()
        if unknown := [caller.name for caller in callers if not caller.has_spec()]:
            raise LookupError(f"there is no hook named {unknown[0]!r}")

    def _load(self, point: Any) -> None:
        if self._manager.has_plugin(point.name):
            self._report(point.name, f"{point.value} has the name of another plugin")
            return
        try:
            self._register(point.load(), point.name)
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(point.name)
            self._report(point.name, f"{type(error).__name__}: {error}")

    def _report(self, plugin: str, error: str) -> None:
        self.problems.append(Problem(plugin, error))
        self._host.log("warning", "plugin problem", plugin=plugin, error=error)

    def parts(self, hook: str) -> dict[str, Any]:
        """Return what a hook registers, by name and in order of priority."""
        return {name: part for name, (_, part) in self.sources(hook).items()}

    def sources(self, hook: str) -> dict[str, tuple[str, Any]]:
        """Like `parts`, with the name of the plugin before each part."""
        if hook not in self._parts:
            found: dict[str, tuple[str, Any]] = {}
            for impl in getattr(self._manager.hook, hook).get_hookimpls():
                for name, part in self._call(hook, impl):
                    first, taken = found.setdefault(name, (impl.plugin_name, part))
                    if taken is not part:
                        self._report(impl.plugin_name, f"{first} already has {name!r} in {hook}")
            order = sorted(found, key=lambda name: (getattr(found[name][1], "priority", 50), name))
            self._parts[hook] = {name: found[name] for name in order}
        return self._parts[hook]

    def _call(self, hook: str, impl: pluggy.HookImpl) -> list[tuple[str, Any]]:
        try:
            parts: Any = impl.function(*[self._host for _ in impl.argnames])
            return [(part.name, part) for part in parts or ()]
        except Exception as error:
            self._report(impl.plugin_name, f"{hook}: {type(error).__name__}: {error}")
            return []
