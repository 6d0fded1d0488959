"""What agents rely on over MCP: which tools need approval, and that images arrive."""

import json

import pytest
from mcp import Client, types

from outrider import Caller
from outrider.testing import article
from outrider_transport_mcp.server import build
from support import PARTIAL, run

pytestmark = pytest.mark.anyio
CLICK = [{"type": "click", "selector": "button"}]
BUTTON = (
    """<button onclick="fetch('/order', {method: 'POST'}); this.after('Ordered')">Buy</button>"""
)


@pytest.fixture
def shop(host, web):
    if host.fetch_tiers["chromium"].lacks():
        pytest.skip("Chromium is not installed")
    web.add("/order", "Done")
    return web.add("/shop", article("Shop", *[f"{n}. {PARTIAL}" for n in range(60)]) + BUTTON)


async def test_no_tool_that_acts_claims_to_be_read_only(host):
    async with Client(build(host, Caller.user())) as client:
        tools = (await client.list_tools()).tools
    acting = {"actions", "clear", "notification"}
    for tool in tools:
        acts = bool(acting & tool.input_schema["properties"].keys())
        assert tool.annotations.read_only_hint is not acts, tool.name
        assert bool(tool.annotations.destructive_hint) is acts, tool.name
    assert {t.name for t in tools if t.annotations.destructive_hint} == {
        "cache",
        "interact",
        "watch",
    }


@pytest.mark.parametrize("actions", [CLICK, CLICK[0], json.dumps(CLICK)])
async def test_fetch_refuses_actions_and_names_the_tool(host, web, actions):
    async with Client(build(host, Caller.user())) as client:
        result = await client.call_tool("fetch", {"url": web.origin, "actions": actions})
    assert result.is_error
    assert "`interact`" in result.structured_content["hint"]
    assert web.seen == []


async def test_interact_acts_once_and_its_reply_can_be_continued(host, web, shop):
    steps = [*CLICK, {"type": "wait", "ms": 200}]
    arguments = {"url": shop, "actions": steps, "scope": "page"}
    async with Client(build(host, Caller.user())) as client:
        cut = await client.call_tool("interact", arguments | {"max_tokens_out": 500})
        first = cut.structured_content
        place = {"offset": first["next_offset"], "content_hash": first["content_hash"]}
        rest = (await client.call_tool("interact", arguments | place)).structured_content
        again = await client.call_tool("interact", arguments | {"offset": place["offset"]})
    assert "content_hash" in again.structured_content["hint"]
    assert "Ordered" in rest["markdown"]
    assert web.hits("/order") == 1


async def test_a_channel_limits_interact_as_it_does_fetch(env, host, web):
    run(env | {"OUTRIDER_STORE": "sqlite"}, "channel", "create", "notes", "--tools", "kb")
    run(env | {"OUTRIDER_STORE": "sqlite"}, "channel", "create", "chat")
    arguments = {"url": web.origin, "actions": CLICK}
    async with Client(build(host, Caller.user("notes"))) as client:
        refused = await client.call_tool("interact", arguments)
    assert refused.structured_content["error_reason"] == "tool_disabled"
    async with Client(build(host, Caller.user("chat"))) as client:
        for _ in range(5):
            await client.call_tool("fetch", {"url": web.origin, "mode": "cache"})
        refused = await client.call_tool("interact", arguments)
    assert refused.structured_content["error_reason"] == "too_many_requests"


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.parametrize("name", ["codex-mcp-client", "other"])
async def test_a_screenshot_reaches_codex_and_others_keep_both_forms(host, shop, name, mode):
    info = types.Implementation(name=name, version="1")
    async with Client(build(host, Caller.user()), client_info=info, mode=mode) as client:
        pictured = await client.call_tool("fetch", {"url": shop, "screenshot": True})
        plain = await client.call_tool("fetch", {"url": shop})
    text, image = pictured.content
    assert (PARTIAL in text.text, image.mime_type) == (True, "image/png")
    assert pictured.structured_content == (json.loads(text.text) if name == "other" else None)
    assert PARTIAL in plain.structured_content["markdown"]
