"""The command line: a command for each tool, and those that look after the installation."""

from argparse import ArgumentParser
from functools import partial

from outrider import Command, Host, hookimpl, lazy

_HERE = "outrider_transport_cli"
AGENTS = ("claude-code", "cursor", "codex", "vscode", "gemini-cli")


def json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def channel_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--channel", help="call as this channel")


def _warmup_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--models", action="store_true", help="the reranker and the embedder")
    parser.add_argument(
        "--multilingual", action="store_true", help="those, and the reranker for other languages"
    )
    parser.add_argument("--browser", action="store_true", help="a browser, for script-built pages")


def _doctor_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--engines", action="store_true", help="ask each engine a known question")
    parser.add_argument(
        "--save", metavar="FOLDER", help="keep failing engines' replies, for a report"
    )
    parser.add_argument("--fix", action="store_true", help="reset the engines' breakers")
    json_flag(parser)


def _init_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--agents", help=f"of {','.join(AGENTS)}; by default those that are found")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")
    parser.add_argument("--contact", help="your e-mail address or site, for services that ask")
    parser.add_argument("--undo", action="store_true", help="take out what init added")


def _config_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", nargs="?", choices=["list", "get", "set", "unset", "path"], default="list"
    )
    parser.add_argument("name", nargs="?")
    parser.add_argument("value", nargs="?", help="`-` reads it from standard input")
    json_flag(parser)


def _completion_flags(parser: ArgumentParser) -> None:
    parser.add_argument("shell", nargs="?", choices=["bash", "zsh", "fish", "powershell"])
    parser.add_argument("--line", help="print the words that could end this command line")


@hookimpl
def commands(host: Host) -> list[Command]:
    found = [
        Command(
            tool.name.replace("_", "-"),
            tool.description,
            partial(lazy(f"{_HERE}.call:run_tool"), host, tool),
            partial(lazy(f"{_HERE}.flags:add_flags"), tool),
            tool.priority,
        )
        for tool in host.tools.values()
    ]
    upkeep = [
        ("completion", "Print a shell's completion script.", _completion_flags),
        ("config", "Show or change the settings.", _config_flags),
        ("doctor", "Check the installation, or the engines.", _doctor_flags),
        ("init", "Download the models, and add Outrider to your agents.", _init_flags),
        ("plugins", "List the plugins, and what each lacks.", json_flag),
        ("shell", "Run many commands in one warm process.", channel_flag),
        ("warmup", "Download the models (the default), or a browser.", _warmup_flags),
    ]
    return found + [
        Command(name, summary, partial(lazy(f"{_HERE}.{name}:run"), host), flags, 80)
        for name, summary, flags in upkeep
    ]
