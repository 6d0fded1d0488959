"""A caller's JSON Schema, made safe and simple: no references, no alternatives, no slow patterns."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators

from outrider import Json, invalid

_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_ALIASES = {
    "str": "string",
    "text": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
}
_STRUCTURE = ("properties", "items", "$ref", "anyOf", "oneOf", "allOf")
_RULES = (
    "title description enum const format pattern minimum maximum exclusiveMinimum exclusiveMaximum "
    "multipleOf minLength maxLength minItems maxItems uniqueItems"
).split()
_MAX_DEPTH, _MAX_NODES = 6, 500
_PATTERN_SECONDS = 0.2


def _pattern(validator: Any, pattern: str, value: Any, schema: Json) -> Iterator[ValidationError]:
    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
            yield ValidationError("no match")
    except (TimeoutError, regex.error):
        raise invalid("A pattern in the schema is wrong, or too slow.") from None


_Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def fits(value: Any, schema: Json) -> bool:
    """`schema` must come from `simplified`."""
    return bool(_Validator(schema).is_valid(value))


def _target(root: Json, reference: object) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#"):
        raise invalid(
            "The schema has a $ref to another document, and those are never fetched.", "Inline it."
        )
    node: Any = root
    try:
        for step in unquote(reference).split("/")[1:]:
            node = node[
                int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")
            ]
    except (LookupError, ValueError, TypeError):
        raise invalid(f"The schema's $ref {reference[:60]!r} leads nowhere.") from None
    return node


def _spelt_out(node: Any) -> Json:
    """People also write {"port": "integer"} and ["string"]."""
    if isinstance(node, str):
        kind = _ALIASES.get(node.lower(), node.lower())
        return {"type": kind} if kind in _TYPES else {"description": node}
    if isinstance(node, list):
        return {"items": node[0] if node else {}}
    if not isinstance(node, dict):
        return {}
    keywords = {*_RULES, *_STRUCTURE, "type", "default", "examples"}
    is_schema = (
        "type" in node or any(name in node for name in _STRUCTURE) or keywords.issuperset(node)
    )
    return node if is_schema else {"properties": node}


def simplified(schema: Json) -> Json:
    """Return an equivalent whose every node has one `type`. Of alternatives, the first counts."""
    nodes = 0

    def flat(given: Any, hops: int = 0) -> Json:
        node = _spelt_out(given)
        options = [
            o for name in ("anyOf", "oneOf") for o in node.get(name, ()) if o != {"type": "null"}
        ]
        parts = [
            *([_target(schema, node["$ref"])] if "$ref" in node else []),
            *node.get("allOf", ()),
            *options[:1],
        ]
        if hops > _MAX_DEPTH or len(parts) > _MAX_DEPTH:
            raise invalid("The schema's references go in a circle, or are too many.")
        merged: Json = {}
        for part in [*(flat(part, hops + 1) for part in parts), node]:
            fields = merged.get("properties", {}) | part.get("properties", {})
            merged |= {k: v for k, v in part.items() if k not in _STRUCTURE[2:]} | (
                {"properties": fields} if fields else {}
            )
        return merged

    def simple(given: Any, depth: int) -> Json:
        nonlocal nodes
        if (nodes := nodes + 1) > _MAX_NODES:
            raise invalid(f"The schema has over {_MAX_NODES} fields.", "Ask for fewer.")
        node = flat(given)
        guess = "object" if "properties" in node else "array" if "items" in node else "string"
        named = node.get("type", guess)
        kind = next(
            (k for k in ([named] if isinstance(named, str) else named) if k != "null"), guess
        )
        out = {name: node[name] for name in _RULES if name in node} | {
            "type": _ALIASES.get(kind, kind)
        }
        if out["type"] == "object":
            fields = node.get("properties", {}) if depth < _MAX_DEPTH else {}
            out["properties"] = {name: simple(field, depth + 1) for name, field in fields.items()}
        elif out["type"] == "array":
            out["items"] = simple(node.get("items", {}), depth + 1)
        return out

    bare = all(
        isinstance(value, str) and value.lower() in (*_TYPES, *_ALIASES)
        for value in schema.values()
    )
    try:
        result = simple({"properties": schema} if bare and list(schema) != ["type"] else schema, 0)
        Draft202012Validator.check_schema(result)
    except SchemaError as error:
        raise invalid(f"The schema is not valid: {error.message[:120]}.") from None
    except (TypeError, AttributeError, RecursionError):
        raise invalid("The schema is not a JSON Schema.") from None
    if not result.get("properties") and "items" not in result:
        raise invalid(
            "The schema names no fields.", 'Such as {"properties": {"price": {"type": "number"}}}.'
        )
    return result


def leaves(data: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value, null too, with its JSON Pointer."""
    if isinstance(data, dict | list) and data:
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, step(pointer, key))
    else:
        yield pointer, None if data in ({}, []) else data


def step(pointer: str, key: object) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"
