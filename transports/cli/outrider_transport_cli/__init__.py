"""The command line: a command for each tool, and those that look after the installation."""

from argparse import ArgumentParser
from functools import partial

from outrider import Command, Host, hookimpl, lazy

_HERE = "outrider_transport_cli"


def json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def _warmup_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--models", action="store_true", help="the reranker and the embedder")
    parser.add_argument("--browser", action="store_true", help="a browser, for script-built pages")


def _doctor_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--engines", action="store_true", help="ask each engine a known question")
    parser.add_argument(
        "--save", metavar="FOLDER", help="keep failing engines' replies, for a report"
    )
    parser.add_argument("--fix", action="store_true", help="reset the engines' breakers")
    json_flag(parser)


@hookimpl
def commands(host: Host) -> list[Command]:
    found = [
        Command(
            tool.name.replace("_", "-"),
            tool.description,
            partial(lazy(f"{_HERE}.calling:run_tool"), host, tool),
            partial(lazy(f"{_HERE}.flags:add_flags"), tool),
            tool.priority,
        )
        for tool in host.tools.values()
    ]
    upkeep = [
        ("doctor", "Check the installation, or the engines.", _doctor_flags),
        ("plugins", "List the plugins, and what each lacks.", json_flag),
        ("warmup", "Download the models (the default), or a browser.", _warmup_flags),
    ]
    return found + [
        Command(name, summary, partial(lazy(f"{_HERE}.{name}:run"), host), flags, 80)
        for name, summary, flags in upkeep
    ]
