"""Where each agent keeps its MCP servers, and that file with and without our entry."""

import os
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import tomlkit

from outrider import Host, Json

from . import jsonc

NAME = "outrider"


@dataclass(frozen=True)
class Agent:
    path: Path
    section: str
    says_type: bool = False

    @property
    def is_installed(self) -> bool:
        return self.path.exists() or (self.path.parent != Path.home() and self.path.parent.is_dir())

    def entry(self, host: Host) -> Json:
        # Agents start us in a project's folder, whose modules `-P` keeps from shadowing ours.
        entry: Json = {"command": sys.executable, "args": ["-P", "-m", "outrider", "mcp"]}
        if host.settings.source("DATA_DIR") == "environment":
            entry["env"] = {"OUTRIDER_DATA_DIR": str(host.settings.data_dir)}
        return ({"type": "stdio"} if self.says_type else {}) | entry

    def values(self, text: str) -> Json:
        found: Any = tomllib.loads(text) if self.path.suffix == ".toml" else jsonc.loads(text)
        if not isinstance(found, dict) or not isinstance(found.get(self.section, {}), dict):
            raise ValueError(f"{self.section} is not a table of servers")
        return found

    def with_entry(self, text: str, entry: Json) -> str:
        if self.path.suffix == ".toml":
            document = tomlkit.parse(text)
            document.setdefault(self.section, tomlkit.table(is_super_table=True))[NAME] = entry
            return document.as_string()
        if self.section in self.values(text):
            return jsonc.add(text, [self.section], NAME, entry)
        return jsonc.add(text, [], self.section, {NAME: entry})

    def without_entry(self, text: str, *, with_section: bool) -> str:
        if self.path.suffix != ".toml":
            return jsonc.remove(text, [self.section] if with_section else [self.section, NAME])
        # A comment below our table would go with it, though it may be about the next one.
        document: Any = tomlkit.parse(text)
        del document[self.section][NAME]
        shorter = str(document.as_string())
        kept = shorter.splitlines()
        lost = [
            line for line in text.splitlines() if line.lstrip().startswith("#") and line not in kept
        ]
        return shorter + "".join(f"{line}\n" for line in lost)


def agents() -> dict[str, Agent]:
    home = Path.home()

    def folder(variable: str, usual: Path) -> Path:
        return Path(os.environ.get(variable) or usual).expanduser()

    code = platformdirs.user_config_path("Code", appauthor=False, roaming=True)
    return {
        "claude-code": Agent(
            folder("CLAUDE_CONFIG_DIR", home) / ".claude.json", "mcpServers", True
        ),
        "cursor": Agent(home / ".cursor" / "mcp.json", "mcpServers"),
        "codex": Agent(folder("CODEX_HOME", home / ".codex") / "config.toml", "mcp_servers"),
        "vscode": Agent(code / "User" / "mcp.json", "servers", True),
        "gemini-cli": Agent(
            folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json", "mcpServers"
        ),
    }
