import hmac
import json
import random
import time

import anyio
import pytest

from outrider.testing import Answer, article
from outrider_policy_channels import records
from outrider_tool_watch.noise import weigh
from outrider_tool_watch.schedule import run_due
from support import failure, serving


def noisy(state):
    seeded = random.Random(1)

    def serve(seen):
        state["n"] = n = state.get("n", 0) + 1
        items = seeded.sample(["Weirs hold water.", "Locks lift boats.", "Gauges read levels."], 3)
        lines = [
            time.strftime("Generated on %a, %d %b %Y at %H:%M:%S", time.gmtime(n * 40_001)),
            f"You are visitor number {995 + n:,}.",
            f"Request {seeded.getrandbits(32):08x}",
            f"Posted {n} minutes ago",
        ]
        return article("News", state["text"], *items, *lines)

    return serve


def alerts(*texts):
    learnt, found = {}, []
    for old, new in zip(texts, texts[1:], strict=False):  # noqa: RUF007
        verdict = weigh(old, new, learnt)
        learnt = verdict.learnt
        found.append(bool(verdict.added or verdict.removed))
    return found


@pytest.mark.parametrize(
    "line",
    [
        "Now ${}",
        "{},99 €",
        "Price: {}",
        "v2.{}",
        "Python 3.{}",
        "Build {}",
        "The toll has risen to {} people.",
        "| Item | Price |\n| --- | --- |\n| Bolt | {} |",
        "12:00:0{0} Bitcoin is at {0} USD",
    ],
)
def test_money_versions_and_sentences_always_alert(line):
    assert all(alerts(*(line.format(n) for n in range(1, 8))))


@pytest.mark.parametrize(
    "line",
    [
        "Views: {}",
        "Rendered in 0.0{} seconds",
        "[Home](https://a.test/?t={}x9f3k2)",
        "{} users online",
        "Online\n\n{}",
    ],
)
def test_what_differs_on_every_load_is_learnt(line):
    assert alerts(*(line.format(n) for n in range(1, 6))) == [True, False, False, False]


def test_reordering_is_quiet_but_swapped_prices_are_not():
    cards = "## Bolt\n\n$1\n\n## Nut\n\n$2\n\nTags: red, green, blue"
    assert alerts(cards, "## Nut\n\n$2\n\n## Bolt\n\n$1\n\nTags: blue, red, green") == [False]
    assert alerts(cards, cards.translate(str.maketrans("12", "21"))) == [True]
    assert alerts("Stock: 5", "Stock: 4", "Stock: 4", "Stock: 0") == [True, False, True]


@pytest.mark.anyio
async def test_the_actions_an_outage_and_a_lost_selector(host, web):
    async def watch(action, **arguments):
        return await host.call("watch", {"action": action} | arguments)

    async def check(page):
        web.add("/a", page)
        return (await watch("check", job_id=job["id"]))["changes_since_last"]

    url = web.add("/a", "<p id=x>One.</p><p>Rest.</p>")
    job = (await watch("create", url=url, interval_seconds=60, selector="#x"))["job"]
    assert [c["changed"] for c in await check("<p id=x>One.</p><p>Other.</p>")] == [False]
    assert [(c["changed"], c["error_reason"]) for c in await check(Answer("Down", 503))] == [
        (False, "http_503")
    ]
    assert [c["error_reason"] for c in await check("<p>Redesigned.</p>")] == ["selector_missed"]
    [change] = await check("<p id=x>Two.</p>")
    assert (change["previous_hash"], "+Two." in change["diff"]) == (job["last_content_hash"], True)
    assert [
        (await watch(a, job_id=job["id"]))["jobs"][0]["status"] for a in ("pause", "resume")
    ] == ["paused", "active"]
    assert (await watch("delete", job_id=job["id"]))["jobs"] == []
    refused = watch("create", urls=[url], interval_seconds=60, notification="http://10.0.0.1/hook")
    assert (await failure(refused)).reason == "ssrf_private_target"


@pytest.mark.anyio
async def test_with_several_schedulers_each_check_runs_once(make_host, web):
    async with make_host() as one, make_host() as two:
        web.add("*", article("A", "Text."))
        urls = [f"{web.origin}/{n}" for n in range(30)]
        await one.call("watch", {"action": "create", "urls": urls, "interval_seconds": 60})
        async with anyio.create_task_group() as group:
            for host in (one, two):
                group.start_soon(run_due, host)
    assert sorted(web.origin + seen.path for seen in web.seen) == sorted(urls)


@pytest.mark.anyio
async def test_a_channels_jobs_wait_while_it_may_not_go_out(host, web):
    web.add("*", article("A", "Text."))
    await records.create(host, {"id": "chat"})
    urls = [f"{web.origin}/{n}" for n in range(11)]
    await host.call(
        "watch", {"action": "create", "urls": urls, "interval_seconds": 60}, channel="chat"
    )
    for tools, checks in ((["monitor"], 0), (["web"], 0), (["web", "monitor"], 1)):
        await records.change(host, "chat", {"tools": tools})
        await run_due(host)
        assert web.hits("/10") == checks


def test_one_alert_for_one_edit_although_the_server_was_killed(env, web):
    state = {"text": "The weir is closed.", "status": 200}
    delivered = []

    def hook(seen):
        delivered.extend([seen] * (state["status"] == 200))
        return Answer("", state["status"])

    job = {
        "url": web.add("/a", noisy(state)),
        "notification": web.add("/hook", hook),
        "interval_seconds": 60,
    }
    with serving(env | {"OUTRIDER_WEBHOOK_SECRET": "old"}) as client:
        job_id = client.post("/v1/watch", json={"action": "create"} | job).json()["job"]["id"]

        def check():
            return client.post("/v1/watch", json={"action": "check", "job_id": job_id}).json()[
                "changes_since_last"
            ][0]

        check(), check(), delivered.clear()
        quiet = [check() for _ in range(20)]
        assert (
            delivered,
            [change for change in quiet if change["changed"] or not change["ignored"]],
        ) == ([], [])
        state |= {"text": "The weir is open.", "status": 503}
        assert check()["changed"]
        client.process.kill()
    state["status"] = 200
    with serving(env | {"OUTRIDER_WEBHOOK_SECRET": "key"}) as client:
        for _ in range(600):
            if not client.post("/v1/watch", json={"action": "list"}).json()["jobs"][0][
                "undelivered"
            ]:
                break
            time.sleep(0.1)
    [alert] = delivered
    assert "+The weir is open." in json.loads(alert.body)["diff"]
    signed = f"{alert.headers['x-outrider-timestamp']}.".encode() + alert.body
    assert (
        alert.headers["x-outrider-signature"]
        == "sha256=" + hmac.digest(b"key", signed, "sha256").hex()
    )
