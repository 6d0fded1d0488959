"""Name the required fields for which the format `json` found no value."""

from collections.abc import Iterator

from outrider import Json


def _resolved(schema: object, root: Json) -> Json:
    """Follow a reference, or an optional field's first choice, as Pydantic writes them."""
    if isinstance(schema, dict) and schema.get("anyOf"):
        schema = schema["anyOf"][0]
    if isinstance(schema, dict) and "$ref" in schema:
        definitions = root.get("$defs") or root.get("definitions") or {}
        schema = definitions.get(schema["$ref"].rpartition("/")[2])
    return schema if isinstance(schema, dict) else {}


def _missing(value: object, given: object, root: Json, prefix: str = "") -> Iterator[str]:
    schema = _resolved(given, root)
    if isinstance(value, list):
        for item in value:
            yield from _missing(item, schema.get("items"), root, prefix)
    elif isinstance(value, dict):
        if isinstance(required := schema.get("required"), list):
            yield from (f"{prefix}{name}" for name in required if value.get(str(name)) is None)
        for name, inner in schema.get("properties", {}).items():
            yield from _missing(value.get(name), inner, root, f"{prefix}{name}.")


def missing_warning(data: object, schema: Json | None) -> str:
    """A job's status does not know the schema, so there every null field is named."""
    if schema is None:
        fields = data if isinstance(data, dict) else {}
        kind, names = "fields", [name for name, value in fields.items() if value is None]
    else:
        kind, names = "required fields", list(dict.fromkeys(_missing(data, schema, schema)))
    return f"No value was found for these {kind}: {', '.join(names)}." if names else ""
