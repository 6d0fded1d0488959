"""Write the reference pages and `outrider.types` from the installed plugins: `uv run docs/generate.py`."""

import json
import runpy
from pathlib import Path

from outrider import KERNEL_SETTINGS, Host, Json, Settings, Tool

NOTE = "<!-- Written by docs/generate.py. -->"


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def _kind(field: Json) -> str:
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if "items" in field:
        return f"list of {_kind(field['items'])}"
    if "properties" in field:
        return f"object ({', '.join(f'`{name}`' for name in field['properties'])})"
    kind = field.get("type", "any")
    bounds = f" {field.get('minimum', '')}..{field.get('maximum', '')}"
    return (" or ".join(kind) if isinstance(kind, list) else kind) + bounds * (bounds != " ..")


def _tool(tool: Tool) -> list[str]:
    lines = [f"## {tool.name}", "", tool.description, ""]
    lines += [f"Category `{tool.category}`; deadline {tool.deadline:g} s."]
    if tool.lean_budget is not None:
        lines += [f"With `detail` `lean`, `max_tokens_out` defaults to {tool.lean_budget}."]
    if tool.unlisted:
        names = ", ".join(f"`{name}`" for name in tool.unlisted)
        lines += [f"MCP accepts these arguments but does not list them: {names}."]
    lines += [""]
    lines += ["| Argument | Type | Default | Notes |", "|---|---|---|---|"]
    for name, field in tool.input_schema["properties"].items():
        default = json.dumps(field["default"]) if "default" in field else ""
        default = "required" if name in tool.required else default
        lines.append(_row(f"`{name}`", _kind(field), default, field.get("description", "")))
    lines += ["", "| Reply field | Type | Notes |", "|---|---|---|"]
    for name, field in tool.output_schema["properties"].items():
        lines.append(_row(f"`{name}`", _kind(field), field.get("description", "")))
    return [*lines, ""]


def pages() -> dict[str, str]:
    host = Host(Settings({"data_dir": Path(__file__).parent / "unused"}, environ={}))
    tools = [NOTE, "# Tools", ""] + [line for tool in host.tools.values() for line in _tool(tool)]
    settings = [
        NOTE,
        "# Settings",
        "",
        "`OUTRIDER_NAME` in the environment wins over `name = value` in `config.toml`, which is in",
        "the data folder. Lists are separated by commas.",
        "",
        "| Name | Default | Meaning |",
        "|---|---|---|",
    ]
    declared = [*KERNEL_SETTINGS, *host.plugins.parts("settings").values()]
    for setting in declared:
        default = setting.default if setting.default not in ("", ()) else None
        shown = "" if default is None else f"`{json.dumps(default).strip(chr(34))}`"
        settings.append(_row(f"`{setting.name}`", shown, setting.description))
    types = runpy.run_path(str(Path(__file__).with_name("generate_types.py")))["source"]
    return {
        "tools.md": "\n".join(tools),
        "settings.md": "\n".join(settings) + "\n",
        "../kernel/outrider/types.py": types(host.tools.values()),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text, "utf-8", newline="\n")
