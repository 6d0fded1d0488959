"""The OpenAPI 3.1 document, made from the tools' own definitions."""

from collections.abc import Iterable

from outrider import VERSION, Json, Tool
from outrider.schema import array, flag, integer, mapping, record, text, texts

from .operations import Operation

_ERROR = record(
    ok=flag(const=False),
    error=text("What went wrong."),
    error_reason=text("A stable code."),
    hint=text("What to do about it."),
) | {"required": ["ok", "error", "error_reason", "hint"]}
_LISTING = array(
    record(
        name=text(),
        description=text(),
        endpoint=text(),
        category=text(),
        input_schema=mapping(),
        positional=texts(),
    )
)
_HEALTH = record(
    status=text(),
    alive=flag(),
    ready=flag(),
    searxng=text(),
    browsers=text(),
    cache=text(),
    uptime_seconds=integer(),
)
_CHANNEL = {"name": "X-Outrider-Channel", "in": "header", "schema": text()}
_ID = {"name": "id", "in": "path", "required": True, "schema": text()}


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(
    name: str, summary: str, reply: Json, body: Json | None = None, status: int = 200
) -> Json:
    error = {"description": "An error."} | _json({"$ref": "#/components/schemas/Error"})
    responses = {str(status): {"description": "Done."} | _json(reply), "4XX": error, "5XX": error}
    request = {"requestBody": {"required": True} | _json(_request(body))} if body else {}
    return {"operationId": name, "summary": summary, "responses": responses} | request


def _request(schema: Json) -> Json:
    """Say what MCP's flat schemas cannot: a list may be one string, and no other key is taken."""
    if "items" in schema:
        items = _request(schema["items"])
        return (
            {"anyOf": [schema, items]}
            if items.get("type") == "string"
            else schema | {"items": items}
        )
    if "properties" in schema:
        fields = {name: _request(field) for name, field in schema["properties"].items()}
        return schema | {"properties": fields, "additionalProperties": False}
    return schema


def document(tools: Iterable[Tool], operations: Iterable[Operation], base_url: str) -> Json:
    paths: dict[str, Json] = {}
    for tool in tools:
        post = _operation(tool.name, tool.description, tool.reply_schema, tool.input_schema)
        paths[f"/v1/{tool.name}"] = {
            "post": post | {"tags": [tool.category], "parameters": [_CHANNEL]}
        }
    listing = _operation("list_tools", "List the tools.", _LISTING)
    paths["/v1/tools"] = {"get": listing | {"parameters": [_CHANNEL]}}
    paths["/health"] = {
        "get": _operation("health", "Say whether the server is up.", _HEALTH) | {"security": []}
    }
    for each in operations:
        described = _operation(each.name, each.summary, each.reply, each.body, each.status)
        more = {"tags": ["admin"], "parameters": [_ID] if "{id}" in each.path else []}
        paths.setdefault(each.path, {})[each.method.lower()] = described | more
    return {
        "openapi": "3.1.0",
        "info": {"title": "Outrider", "version": VERSION},
        "servers": [{"url": base_url.rstrip("/")}],
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {
            "schemas": {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
