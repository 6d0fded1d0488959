"""`detail`: who gets lean replies by default, and what MCP's tool list holds."""

from dataclasses import replace

import pytest
from mcp import Client

from outrider import Caller, Tool, count_tokens, shorten
from outrider.schema import record, text, texts
from outrider_transport_mcp.server import build
from support import failure, plugin

pytestmark = pytest.mark.anyio
MAX_LIST_TOKENS = 3200


async def notes(call, arguments):
    return {"notes": ["a note"] * 200, "trace": f"{arguments['detail']} {arguments.get('rare')}"}


NOTES = Tool(
    name="notes",
    category="kb",
    description="List notes.",
    parameters={"topic": text("What about."), "rare": text()},
    output_schema=record(notes=texts(), trace=text(), seen=text()),
    run=notes,
    lean=lambda reply: {"notes": reply["notes"], "seen": reply["trace"]},
    lean_budget=150,
    cuts=lambda arguments: [shorten("notes")],
    unlisted=["rare"],
)


@pytest.fixture
async def noting(make_host):
    async with make_host({"test": plugin(tools=[NOTES])}) as host:
        yield host


async def test_a_program_gets_full_replies_unless_it_asks_for_lean(noting):
    full = await noting.call("notes", {}, caller=Caller.user())
    lean = await noting.call("notes", {"detail": "lean"}, caller=Caller.user())
    larger = {"detail": "lean", "max_tokens_out": 2000}
    assert (full["trace"], len(full["notes"])) == ("full None", 200)
    assert (lean["seen"], lean["cut"], "trace" in lean) == ("lean None", ["notes"], False)
    assert count_tokens(lean) <= 150
    assert len((await noting.call("notes", larger, caller=Caller.user()))["notes"]) == 200
    error = await failure(noting.call("notes", {"detail": "some"}, caller=Caller.user()))
    assert error.reason == "invalid_input"


async def test_mcp_is_lean_by_default_and_accepts_what_it_does_not_list(noting):
    async with Client(build(noting, Caller.user())) as client:
        listed = next(tool for tool in (await client.list_tools()).tools if tool.name == "notes")
        lean = await client.call_tool("notes", {"rare": "given", "detail": None})
        full = await client.call_tool("notes", {"detail": "full"})
    fields = listed.input_schema["properties"]
    assert (list(fields), fields["max_tokens_out"]["default"]) == (["topic", "max_tokens_out"], 150)
    assert lean.structured_content["seen"] == "lean given"
    assert full.structured_content["trace"] == "full None"


async def test_a_tool_keeps_a_detail_of_its_own(make_host):
    own = replace(NOTES, parameters={"detail": text("Any word.", default="some")}, unlisted=())
    host = make_host({"test": plugin(tools=[own])})
    async with host, Client(build(host, Caller.user())) as client:
        listed = next(t for t in (await client.list_tools()).tools if t.name == "notes")
        result = await client.call_tool("notes", {})
    assert "detail" in listed.input_schema["properties"]
    assert result.structured_content["trace"] == "some None"


async def test_only_optional_parameters_are_unlisted(host):
    for tool in host.tools.values():
        optional = tool.input_schema["properties"].keys() - set(tool.required)
        assert set(tool.unlisted) <= optional, tool.name


async def test_every_listed_parameter_is_described(host):
    async with Client(build(host, Caller.user())) as client:
        tools = (await client.list_tools()).tools
    bare = [
        f"{tool.name}.{name}"
        for tool in tools
        for name, field in tool.input_schema["properties"].items()
        if not field.get("description")
    ]
    assert bare == []


async def test_the_tool_list_is_small(host):
    async with Client(build(host, Caller.user())) as client:
        tools = (await client.list_tools()).tools
    sizes = {
        tool.name: count_tokens(tool.model_dump(by_alias=True, exclude_none=True)) for tool in tools
    }
    assert sum(sizes.values()) <= MAX_LIST_TOKENS, sizes
