"""The source of `outrider.types`, from the tools' schemas."""

import keyword
import subprocess
import sys
from collections.abc import Iterable

from outrider import Json, Tool

_HEAD = '''"""The arguments and replies of the usual tools, for type checkers. Written by docs/generate.py.

A reply's key may be absent: the budget, or an argument, can leave it out.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack
'''
_SIMPLE = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


class _Classes:
    def __init__(self) -> None:
        self.names: dict[tuple[tuple[str, str], ...], str] = {}

    def of(self, schema: Json, name: str, *, given: bool) -> str:
        """`given` is for arguments, which may be of more types than replies are."""
        kind = schema.get("type")
        if isinstance(kind, list):
            return " | ".join(self.of(schema | {"type": k}, name, given=given) for k in kind)
        if "enum" in schema:
            return f"Literal{schema['enum']}"
        if kind == "array":
            item = self.of(schema["items"], name.removesuffix("s"), given=given)
            return f"Sequence[{item}]" if given else f"list[{item}]"
        fields = schema.get("properties")
        if kind == "object" and (not fields or any(map(keyword.iskeyword, fields))):
            return "Mapping[str, Any]" if given else "dict[str, Any]"
        if fields:
            typed = tuple(
                (key, self.of(field, name + _camel(key), given=given))
                for key, field in fields.items()
            )
            return self.names.setdefault(typed, name)
        return _SIMPLE.get(kind, "Any")


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def source(tools: Iterable[Tool]) -> str:
    classes, methods = _Classes(), []
    for tool in tools:
        name, fields = _camel(tool.name), dict(tool.input_schema["properties"])
        first = "".join(
            f"{key}: {classes.of(fields.pop(key), name + _camel(key), given=True)}"
            f"{' | PathLike[str]' if key in tool.file_parameters else ''} = ..., "
            for key in tool.positional
        )
        options = classes.of({"type": "object", "properties": fields}, f"{name}Options", given=True)
        reply = classes.of(tool.reply_schema, f"{name}Reply", given=False)
        methods.append(
            f"def {tool.name}(self, {first}**options: Unpack[{options}]) -> {reply}: ..."
        )
    lines = [_HEAD]
    for fields, name in classes.names.items():
        lines += [f"class {name}(TypedDict, total=False):", *(f"    {k}: {v}" for k, v in fields)]
    lines.append("if TYPE_CHECKING:")
    for name, prefix in (("AsyncTools", "async "), ("SyncTools", "")):
        lines += [f"    class {name}:", *(f"        {prefix}{method}" for method in methods)]
    command = [sys.executable, "-m", "ruff", "format", "--line-length", "100", "-"]
    return subprocess.run(
        command, input="\n".join(lines), capture_output=True, text=True, check=True
    ).stdout
