"""Pass plainly valid arguments without jsonschema, whose import is a sixth of a command's time."""

import operator
from collections.abc import Callable
from typing import Any

from ._errors import Json

_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_ANNOTATIONS = ("description", "default")


def surely_valid(schema: Json | bool, value: object) -> bool:
    """False means only that jsonschema must decide, as it does for any rule that is unknown here."""
    if isinstance(schema, bool):
        return schema
    kind = schema.get("type")
    if not isinstance(kind, str) or type(value) not in _TYPES.get(kind, ()):
        return False
    rules = _RULES.get(kind, {})
    return all(
        name in rules and rules[name](value, rule)
        for name, rule in schema.items()
        if name != "type" and name not in _ANNOTATIONS
    )


def _fields_are_valid(value: Json, fields: Json) -> bool:
    return all(name in fields and surely_valid(fields[name], item) for name, item in value.items())


_BOUNDS = {"minimum": operator.ge, "maximum": operator.le}
_RULES: dict[str, dict[str, Callable[[Any, Any], bool]]] = {
    "string": {
        "enum": lambda value, choices: value in choices,
        "minLength": lambda value, size: len(value) >= size,
        "maxLength": lambda value, size: len(value) <= size,
    },
    "integer": _BOUNDS,
    "number": _BOUNDS,
    "array": {
        "items": lambda value, schema: all(surely_valid(schema, item) for item in value),
        "minItems": lambda value, size: len(value) >= size,
        "maxItems": lambda value, size: len(value) <= size,
    },
    "object": {
        "properties": _fields_are_valid,
        "required": lambda value, names: all(name in value for name in names),
    },
}
