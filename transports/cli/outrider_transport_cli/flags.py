"""A tool's schema as flags, and parsed flags as its arguments."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from outrider import File, Json, Reply, Tool, invalid, typed_path

from . import channel_flag, json_flag


def _help(name: str, field: Json) -> str:
    notes = [field.get("description", "")]
    if name == "max_tokens_out":
        return "cap the reply, in tokens; by default nothing is cut"
    if "enum" in field:
        notes.append(f"One of: {', '.join(field['enum'])}.")
    if field["type"] == "array":
        notes.append("Can be repeated.")
    if _takes_file(field):
        notes.append("@FILE reads a file, and - standard input.")
    if "default" in field:
        notes.append(f"Default: {field['default']}.")
    return " ".join(notes).replace("%", "%%")


def _takes_file(field: Json) -> bool:
    return field["type"] in ("object", "array") or "contentMediaType" in field


def add_flags(tool: Tool, parser: ArgumentParser) -> None:
    if tool.positional:
        parser.add_argument("words", nargs="*", metavar=" ".join(tool.positional).upper())
    for name, field in tool.input_schema["properties"].items():
        actions: dict[str, Any] = {"boolean": BooleanOptionalAction, "array": "append"}
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            dest=f"argument_{name}",
            action=actions.get(field["type"], "store"),
            help=_help(name, field),
            **({} if field["type"] == "boolean" else {"metavar": field["type"].upper()}),
        )
    for output in tool.outputs:
        takes: Json = {"metavar": output.metavar} if output.metavar else {"action": "store_true"}
        parser.add_argument(f"--{output.name}", dest=output.name, help=output.description, **takes)
    channel_flag(parser)
    json_flag(parser)


def read_text(source: str) -> str:
    """Read a file, or standard input for `-`, in whatever encoding it was saved."""
    try:
        data = sys.stdin.buffer.read() if source == "-" else Path(source).expanduser().read_bytes()
    except OSError as error:
        raise invalid(f"{source} cannot be read: {error.strerror}.", "Check the path.") from None
    return Reply("", body=data).text


def _values(field: Json, given: str) -> list[Any]:
    if not _takes_file(field) or not (given == "-" or given.startswith("@")):
        return [given]
    text = read_text(given.removeprefix("@"))
    is_list = field.get("items", {}).get("type") == "string" and not text.lstrip().startswith("[")
    if not is_list:
        return [text]
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def arguments_of(tool: Tool, options: Namespace) -> Json:
    arguments: Json = {}
    for name, field in tool.input_schema["properties"].items():
        given = getattr(options, f"argument_{name}")
        if isinstance(given, str | list):
            texts = given if isinstance(given, list) else [given]
            values = [value for text in texts for value in _values(field, text)]
            given = values[0] if len(values) == 1 else values
        if given is not None:
            arguments[name] = given
    words, names = getattr(options, "words", []), tool.positional
    if tool.several and len(words) > 1 and all(map(_may_be_address, words)):
        if file := next(filter(typed_path, words), None):
            raise invalid(f"{file} is a file, and files are read one at a time.", "Give it alone.")
        words, names = [words], [tool.several]
    if len(words) > len(names):
        if "url" in names[-1] or len(names) > 1:
            raise invalid(f"Too many arguments: {words[len(names)]!r}.", "Put quotes around it.")
        words = [" ".join(words)]
    for name, word in zip(names, words, strict=False):
        if name in arguments:
            raise invalid(f"{name} is given twice.", f"Use the --{name} flag alone, or not at all.")
        arguments[name] = word
    arguments = tool.from_terminal(arguments, read_text)
    for name in tool.file_parameters:
        if isinstance(arguments.get(name), str):
            arguments[name] = _file_or_address(arguments[name])
    return arguments


def _may_be_address(word: str) -> bool:
    """The words of a question that lacks its quotes must not be taken for sites."""
    return any(mark in word.rstrip(".:") for mark in ".:/")


def _file_or_address(text: str) -> File | Path | str:
    if text == "-":
        return File.named("stdin", sys.stdin.buffer.read())
    name, _, part = text.rpartition("#")
    if not os.path.isfile(text) and (path := typed_path(name)):
        file = File.read(path)
        return replace(file, url=f"{file.url}#{part}")
    return typed_path(text) or text
