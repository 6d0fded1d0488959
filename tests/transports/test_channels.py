"""Channels over REST. The first seven tests are the checklist of the channels design."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from outrider.testing import Answer, Web, article
from outrider_policy_channels import records
from support import PARTIAL, closed_port, failure, publish_manual, run, searxng, serving

ADMIN = {"Authorization": "Bearer admin-secret"}
WEB = {"search", "fetch", "interact", "crawl", "extract", "web_search", "url_fetch"}
ALL = ["web", "kb", "research", "monitor"]


@contextmanager
def as_admin(env):
    with serving(env | {"OUTRIDER_API_TOKEN": "admin-secret"}) as client:
        client.headers.update(ADMIN)
        yield client


@pytest.fixture
def client(env):
    with as_admin(env) as opened:
        yield opened


def channel(client, name="chat", **fields):
    """Create a channel, and return the headers that call as it."""
    made = client.post("/channels", json={"id": name} | fields)
    assert made.status_code == 201, made.text
    token = made.json().get("token")
    return {"Authorization": f"Bearer {token}"} if token else {"X-Outrider-Channel": name}


def call(client, who, tool, **arguments):
    return client.post(f"/v1/{tool}", json=arguments, headers=who)


def listed(client, who):
    return {tool["name"] for tool in client.get("/v1/tools", headers=who).json()}


def test_1_tools_register(env):
    with as_admin(env | {"OUTRIDER_LOG_LEVEL": "info"}) as client:
        assert 'event="registered tool" tool=web_search' in "".join(client.log)
        assert {t["name"] for t in client.get("/v1/tools").json() if t["category"] == "web"} == WEB


def test_2_web_search_falls_back_to_duckduckgo(env, web):
    row = '<div class="web-result"><a class="result__a" href="https://example.test/weirs">Weirs</a><a class="result__snippet">On rivers.</a></div>'
    web.add("/html/", f'<div id="links">{row}{row}</div>')
    env |= {
        "OUTRIDER_ENGINES": "duckduckgo,searxng",
        "OUTRIDER_DUCKDUCKGO_URL": web.origin,
        "OUTRIDER_SEARXNG_URL": "",
    }
    with as_admin(env) as client:
        client.post("/providers", json={"url": f"127.0.0.1:{closed_port()}"})
        reply = call(client, channel(client), "web_search", query="weirs").json()
    assert reply["results"] == [
        {"title": "Weirs", "url": "https://example.test/weirs", "snippet": "On rivers."}
    ]
    assert "duckduckgo" in reply["warning"]


def test_3_the_admin_adds_orders_tests_and_removes_providers(client, web):
    def first_title():
        reply = call(client, {}, "search", query="python weirs", max_results=1, max_fetches=0)
        return reply.json()["results"][0]["title"]

    with Web() as one, Web() as two:
        for site, title in ((web, "Usual"), (one, "One"), (two, "Two")):
            site.add("/search", searxng(site))
            site.add("/a", article(title, "Python and weirs."))
        assert first_title() == "Usual"
        urls = (one.origin, two.origin.replace("//", "//me:hidden@"))
        ids = [client.post("/providers", json={"url": url}).json()["id"] for url in urls]
        assert first_title() == "One"
        client.patch(f"/providers/{ids[1]}", json={"position": 0})
        assert first_title() == "Two"
        assert client.post(f"/providers/{ids[1]}/test").json()["ok"]
        two.add("/search", Answer(status=429))
        assert not client.post(f"/providers/{ids[1]}/test").json()["ok"]
        listing = client.get("/providers")
        assert [row["health"]["state"] for row in listing.json()["providers"]] == [
            "rate_limited",
            "working",
        ]
        assert "hidden" not in listing.text
        assert client.post("/providers", json={"url": one.origin}).status_code == 409
        assert client.post("/providers", json={"engine": "bing"}).status_code == 400
        assert [client.delete(f"/providers/{name}").status_code for name in (*ids, ids[0])] == [
            200,
            200,
            404,
        ]
        assert first_title() == "Usual"


def test_4_url_fetch_reads_a_page_and_a_channel_keeps_the_reply(client, web):
    url = web.add("/a", Answer(article("Indexes", PARTIAL), headers={"Cache-Control": "no-cache"}))
    one, other = channel(client, "one"), channel(client, "other")
    replies = [call(client, who, "url_fetch", url=url).json() for who in (one, one, other)]
    assert all(PARTIAL in reply["content"] and reply["title"] == "Indexes" for reply in replies)
    assert web.hits("/a") == 2


def test_5_a_toggle_filters_the_tools(client, web):
    chat = channel(client)
    client.patch("/channels/chat", json={"tools": ["kb"]})
    assert listed(client, chat) == {"cache", "find_similar"}
    assert "/v1/fetch" not in client.get("/openapi.json", headers=chat).json()["paths"]
    refused = call(client, chat, "fetch", url=web.origin)
    assert (refused.status_code, refused.json()["error_reason"]) == (403, "tool_disabled")
    assert listed(client, {}) > WEB
    assert client.patch("/channels/chat", json={"tools": ["webb"]}).status_code == 400


def test_6_toggles_outlast_the_server_and_bind_the_command_line(env, web):
    with as_admin(env) as client:
        channel(client, tools=["monitor"])
    with as_admin(env) as client:
        assert client.get("/channels/chat").json()["tools"] == ["monitor"]
    assert run(env, "fetch", web.origin, "--channel", "chat").returncode == 3
    assert "web" in run(env, "channel", "set", "chat", "--tools", "web").stdout
    assert run(env, "fetch", publish_manual(web), "--channel", "chat").returncode == 0
    assert "no channel" in run(env, "fetch", web.origin, "--channel", "chta").stderr


def test_7_a_new_channel_inherits_the_defaults(client):
    channel(client, "before")
    assert (
        client.patch("/settings", json={"default_tools": ["kb", "web"]}).json()[
            "web_tools_rate_limit"
        ]
        == 5
    )
    channel(client, "after")
    assert [row["tools"] for row in client.get("/channels").json()] == [ALL, ["kb", "web"]]
    assert client.post("/channels", json={"id": "after"}).status_code == 409
    assert client.post("/channels", json={"id": "a/b"}).status_code == 400


def test_every_web_call_counts_and_403_comes_before_429(client, web):
    url, chat = publish_manual(web), channel(client)
    replies = [call(client, chat, "url_fetch", url=url) for _ in range(6)]
    assert [reply.status_code for reply in replies] == [200] * 5 + [429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert call(client, chat, "cache", stats=True).status_code == 200
    assert {call(client, {}, "url_fetch", url=url).status_code for _ in range(7)} == {200}
    client.patch("/channels/chat", json={"tools": []})
    assert call(client, chat, "url_fetch", url=url).status_code == 403


def test_with_web_off_nothing_goes_out(client, web):
    url, chat = publish_manual(web), channel(client)
    job = call(client, chat, "watch", action="create", url=url, interval_seconds=60).json()["job"]
    client.patch("/channels/chat", json={"tools": ["kb", "research", "monitor"]})
    web.seen.clear()
    other = {"url": f"{web.origin}/vacuum"}
    assert (
        PARTIAL
        in call(client, chat, "research", question="What does a partial index cover?").json()[
            "report"
        ]
    )
    for tool, arguments in [
        ("agent", {"prompt": "vacuum", "urls": [other["url"]]}),
        ("find_similar", {"url": url}),
        ("find_similar", {"url": url, "mode": "crawl-rank"}),
        ("cache", {"check_changes": True}),
        ("verify", {"quote": "index", "url": url, "live": True}),
    ]:
        assert call(client, chat, tool, **arguments).status_code in (200, 403), tool
    for tool, arguments in [
        ("diff", {"old": {"url": url}, "new": {"url": url}}),
        ("watch", {"action": "check", "job_id": job["id"]}),
        ("watch", {"action": "create", "interval_seconds": 60} | other),
    ]:
        assert call(client, chat, tool, **arguments).json()["error_reason"] == "network_off"
    assert web.seen == []


def test_a_token_binds_its_holder_and_hides_its_data(client, web):
    url = publish_manual(web)
    mine, theirs = channel(client, "mine", token=True), channel(client, "theirs", token=True)
    quote = call(client, mine, "search", query="partial index").json()["evidence"][0]
    job = call(client, mine, "watch", action="create", url=url, interval_seconds=60).json()["job"]
    snapshot = f"/console/snapshots/{quote['content_hash']}"
    assert client.get(snapshot, headers=mine).status_code == 200
    assert call(client, theirs, "cache", query="partial").json()["results"] == []
    assert call(client, theirs, "watch", action="list").json()["jobs"] == []
    assert call(client, theirs, "watch", action="delete", job_id=job["id"]).status_code == 404
    assert (
        call(client, theirs, "fetch", url=url, content_hash=quote["content_hash"]).status_code
        == 404
    )
    assert client.get(snapshot, headers=theirs).status_code == 404
    assert (
        client.get("/v1/tools", headers=theirs | {"X-Outrider-Channel": "mine"}).status_code == 403
    )
    assert [row["id"] for row in client.get("/channels", headers=theirs).json()] == ["theirs"]
    for method, path in [
        ("GET", "/channels/mine"),
        ("PATCH", "/channels/theirs"),
        ("POST", "/channels"),
        ("GET", "/settings"),
        ("GET", "/providers"),
    ]:
        assert client.request(method, path, headers=theirs).status_code == 403
    assert mine["Authorization"][7:] not in json.dumps(client.get("/channels").json())
    client.delete("/channels/mine")
    assert client.get("/v1/tools", headers=mine).status_code == 401
    assert (
        call(client, channel(client, "mine", token=True), "cache", stats=True).json()["stats"][
            "total_urls"
        ]
        == 0
    )


def test_a_server_without_a_token_issues_none(env):
    with serving(env) as client:
        assert (
            "config set api_token"
            in client.post("/channels", json={"id": "a", "token": True}).json()["hint"]
        )


def test_a_value_that_starts_with_a_dash_gets_a_hint(env, web):
    done = run(env, "fetch", web.origin, "--section", "--soft")
    assert "--section=--value" in done.stderr


@pytest.mark.anyio
async def test_calls_count_that_a_server_with_a_faster_clock_noted(host):
    await records.create(host, {"id": "chat"})
    await host.store.records.put("*", records.PACE, "chat", {"calls": [time.time() + 5] * 5})
    assert (await failure(host.policy.charge("chat", host.tool("fetch")))).status == 429


@pytest.mark.parametrize(
    ("path", "field"), [("/channels/chat", "tools"), ("/settings", "default_tools")]
)
def test_a_switch_changes_its_category_and_no_other(client, path, field):
    channel(client)
    with ThreadPoolExecutor() as pool:
        bodies = [{"switch_off": [name]} for name in ("web", "monitor", "kb")]
        list(pool.map(lambda body: client.patch(path, json=body), bodies))
    assert client.get(path).json()[field] == ["research"]
    changed = client.patch(path, json={"switch_on": ["kb", "research"]}).json()
    assert changed[field] == ["research", "kb"]
    assert "switch_on" not in changed
    assert client.patch(path, json={"switch_off": ["wbe"]}).status_code == 400


def test_a_bad_name_is_refused_in_words(client):
    for name in ("my team", "-a", "a\n", "é", "a" * 65):
        refusal = client.post("/channels", json={"id": name})
        assert refusal.status_code == 400
        assert "cannot be a channel's name" in refusal.json()["error"]
        assert "letters" in refusal.json()["hint"]
    assert client.get("/channels").json() == []


def test_usage_counts_the_users_data_until_the_first_token(client, web):
    url = web.add("/weirs", article("Weirs", PARTIAL))
    shared = channel(client)
    assert call(client, shared, "watch", action="create", url=url, interval_seconds=3600).is_success
    before = client.get("/channels/chat/usage").json()
    assert (before["has_own_data"], before["pages"], before["channel_watches"]) == (False, 1, 1)
    token = client.patch("/channels/chat", json={"token": True}).json()["token"]
    after = client.get("/channels/chat/usage").json()
    assert (after["has_own_data"], after["pages"], after["watches"]) == (True, 0, 0)
    holder = {"Authorization": f"Bearer {token}"}
    assert client.get("/channels/chat/usage", headers=holder).status_code == 403
