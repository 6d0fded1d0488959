"""The OpenAPI 3.1 document, made from the tools' own definitions."""

from collections.abc import Iterable

from outrider import VERSION, Json, Tool
from outrider.schema import array, flag, integer, mapping, record, text

_ERROR = record(
    ok=flag(const=False),
    error=text("What went wrong."),
    error_reason=text("A stable code."),
    hint=text("What to do about it."),
) | {"required": ["ok", "error", "error_reason", "hint"]}
_LISTING = array(
    record(
        name=text(), description=text(), endpoint=text(), category=text(), input_schema=mapping()
    )
)
_HEALTH = record(
    status=text(), searxng=text(), browsers=text(), cache=text(), uptime_seconds=integer()
)


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def operation(name: str, summary: str, reply: Json, body: Json | None = None) -> Json:
    error = {"description": "An error."} | _json({"$ref": "#/components/schemas/Error"})
    responses = {"200": {"description": "Done."} | _json(reply), "4XX": error, "5XX": error}
    request = {"requestBody": {"required": True} | _json(body)} if body else {}
    return {"operationId": name, "summary": summary, "responses": responses} | request


def _request(tool: Tool) -> Json:
    """Say what MCP's flat schemas cannot: a list may be one string, and no other key is taken."""
    fields = {
        name: {"anyOf": [field, field["items"]]}
        if field.get("items", {}).get("type") == "string"
        else field
        for name, field in tool.input_schema["properties"].items()
    }
    return tool.input_schema | {"properties": fields, "additionalProperties": False}


def document(tools: Iterable[Tool]) -> Json:
    paths = {
        f"/v1/{tool.name}": {
            "post": operation(tool.name, tool.description, tool.reply_schema, _request(tool))
            | {"tags": [tool.category]}
        }
        for tool in tools
    }
    paths["/v1/tools"] = {"get": operation("list_tools", "List the tools.", _LISTING)}
    paths["/health"] = {"get": operation("health", "Say whether the server is up.", _HEALTH)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Outrider", "version": VERSION},
        "paths": paths,
        "components": {"schemas": {"Error": _ERROR}},
    }
