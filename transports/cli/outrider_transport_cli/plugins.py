"""`outrider plugins`."""

from argparse import Namespace
from typing import Any

from outrider import KERNEL_SETTINGS, Host, Json

from .call import print_json


def declared_settings(host: Host) -> dict[str, Any]:
    return {setting.name: setting for setting in KERNEL_SETTINGS} | host.plugins.parts("settings")


def inventory(host: Host) -> list[Json]:
    return [
        {"kind": hook, "name": name, "plugin": plugin, "lacks": part.lacks()}
        for hook in host.plugins.hooks
        if hook not in ("settings", "commands")
        for name, (plugin, part) in host.plugins.sources(hook).items()
    ]


async def run(host: Host, options: Namespace) -> int:
    parts = inventory(host)
    problems = [vars(problem) for problem in host.plugins.problems]
    if options.json:
        print_json({"plugins": parts, "problems": problems})
        return 0
    for part in parts:
        state = f"  ({part['lacks']})" if part["lacks"] else ""
        print(f"{part['kind']:<13}{part['name']:<19}{part['plugin']}{state}")
    for problem in problems:
        print(f"broken       {problem['plugin']}: {problem['error']}")
    return 0
