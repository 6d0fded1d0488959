"""The `outrider` program: it only finds the command that a plugin registered, and runs it."""

import gc
import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import NoReturn

import anyio

from ._arguments import nearest
from ._contracts.transport import Command
from ._errors import OutriderError, first_error, invalid
from ._host import VERSION, Host
from ._terminal import printable

INTERRUPTED = 130


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise invalid(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def parse(host: Host, argv: list[str]) -> tuple[Command, Namespace]:
    """Find the command that `argv` names, and read its flags."""
    commands: dict[str, Command] = host.plugins.parts("commands")
    command = commands.get(argv[0]) or commands.get(argv[0].replace("_", "-"))
    if command is None:
        raise invalid(f"There is no command {argv[0]!r}.", nearest(argv[0], commands))
    parser = _Parser(f"outrider {command.name}", description=command.summary, allow_abbrev=False)
    command.configure(parser)
    options, unknown = parser.parse_known_intermixed_args(argv[1:])
    if unknown:
        flags = [word.strip("[]") for word in parser.format_usage().split() if "--" in word]
        hint = nearest(unknown[0], flags) if unknown[0].startswith("-") else "Put quotes around it."
        raise invalid(f"Unknown argument {unknown[0]!r}.", hint)
    return command, options


def report(error: OutriderError, *, as_json: bool) -> int:
    """Show an error, and return its exit code: 2 for bad input, 3 for a refusal, else 1."""
    if as_json:
        print(json.dumps(error.to_json(), ensure_ascii=False, indent=2))
    else:
        text = f"error: {error.message} [{error.reason}]\nhint: {error.hint}"
        print(printable(text), file=sys.stderr)
    if error.reason.startswith("ssrf_") or error.status in (401, 403, 429):
        return 3
    return 2 if error.status == 400 else 1


def _usage(host: Host) -> str:
    commands = host.plugins.parts("commands").values()
    rows = [f"  {command.name:<14}{command.summary.partition('. ')[0]}" for command in commands]
    listing = "\n".join(rows) or "  none: install a transport, such as outrider-transport-cli"
    return f"usage: outrider COMMAND [--help]\n\nThe web for AI agents.\n\ncommands:\n{listing}"


async def _run(host: Host, command: Command, options: Namespace) -> int:
    async with host:
        return await command.run(options)


def main() -> int:
    argv = sys.argv[1:]
    # Imports and page conversion make many objects and few cycles; collecting less saves a tenth.
    gc.set_threshold(30_000, 20, 20)
    # Our matrices are small, and numpy's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if argv == ["--version"]:
            print(f"outrider {VERSION}")
            return 0
        host = Host()
        if not argv or argv[0] in ("-h", "--help", "help"):
            print(_usage(host))
            return 0
        code = anyio.run(_run, host, *parse(host, argv))
        sys.stdout.flush()
        return code
    except BaseException as raised:
        error = first_error(raised)
        if isinstance(error, OutriderError):
            return report(error, as_json="--json" in argv)
        if isinstance(error, BrokenPipeError):
            # Python flushes stdout once more at exit, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        if isinstance(error, KeyboardInterrupt):
            return INTERRUPTED
        raise


if __name__ == "__main__":
    sys.exit(main())
