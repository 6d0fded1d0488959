"""Builders for the flat JSON Schemas that describe a tool's arguments and reply."""

from collections.abc import Iterable
from typing import Any

from ._errors import Json


def _schema(kind: str, description: str, rules: Json) -> Json:
    return {"type": kind} | ({"description": description} if description else {}) | rules


def text(description: str = "", **rules: Any) -> Json:
    return _schema("string", description, rules)


def integer(description: str = "", **rules: Any) -> Json:
    return _schema("integer", description, rules)


def number(description: str = "", **rules: Any) -> Json:
    return _schema("number", description, rules)


def flag(description: str = "", **rules: Any) -> Json:
    return _schema("boolean", description, rules)


def choice(values: Iterable[str], description: str = "", **rules: Any) -> Json:
    return _schema("string", description, {"enum": list(values)} | rules)


def array(items: Json, description: str = "", **rules: Any) -> Json:
    return _schema("array", description, {"items": items} | rules)


def texts(description: str = "", **rules: Any) -> Json:
    return array(text(), description, **rules)


def mapping(description: str = "", **rules: Any) -> Json:
    """An object whose keys are not known beforehand."""
    return _schema("object", description, rules)


def record(summary: str = "", /, **fields: Json) -> Json:
    """An object with named fields, none of them required."""
    return _schema("object", summary, {"properties": fields})


def nullable(schema: Json) -> Json:
    return schema | {"type": [schema["type"], "null"]}
