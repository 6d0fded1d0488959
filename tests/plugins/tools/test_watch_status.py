"""What a job says of itself, and checks that take nothing away."""

import pytest

from outrider import Caller
from outrider.testing import Answer, article
from outrider_policy_channels import records as channels

pytestmark = pytest.mark.anyio


async def watch(host, action, channel="", **arguments):
    return await host.call("watch", {"action": action} | arguments, caller=Caller.user(channel))


async def create(host, web, channel="", **more):
    url = web.add("/a", article("A", "The weir is closed."))
    return (await watch(host, "create", channel, url=url, interval_seconds=86400, **more))["job"]


async def test_kept_changes_reach_the_next_check_and_the_timeline_outlives_it(host, web):
    job = await create(host, web)
    for text in ("The weir is open.", "The weir is gone."):
        web.add("/a", article("A", text))
        kept = await watch(host, "check", job_id=job["id"], keep_changes=True)
        assert [text in change["diff"] for change in kept["changes_since_last"]] == [True]
    taken = (await watch(host, "check", job_id=job["id"]))["changes_since_last"]
    [listed] = (await watch(host, "list", timeline=True))["jobs"]
    assert [change["changed"] for change in taken] == [True, True]
    assert [c["current_hash"] for c in listed["timeline"]] == [c["current_hash"] for c in taken][
        ::-1
    ]
    assert "timeline" not in (await watch(host, "list"))["jobs"][0]


@pytest.mark.parametrize(("tools", "problem"), [(["monitor"], "web_off"), (["web"], "monitor_off")])
async def test_a_job_says_that_its_channel_stops_it(host, web, tools, problem):
    await channels.create(host, {"id": "agent", "tools": ["web", "monitor"]})
    created = await create(host, web, "agent")
    await channels.change(host, "agent", {"tools": tools})
    [job] = (await watch(host, "list"))["jobs"]
    assert (job["status"], job["problem"], job["channel"]) == ("errored", problem, "agent")
    assert job["last_check_at"] == created["last_check_at"]
    await channels.change(host, "agent", {"tools": ["web", "monitor"]})
    [job] = (await watch(host, "list"))["jobs"]
    assert (job["status"], job.get("last_error")) == ("active", None)


async def test_a_job_says_that_its_webhook_fails(host, web):
    job = await create(host, web, notification=web.add("/hook", Answer("", 500)))
    web.add("/a", article("A", "The weir is open."))
    reply = await watch(host, "check", job_id=job["id"])
    assert reply["jobs"][0]["problem"] == "webhook_failed"
    line = host.tool("watch").render(reply).splitlines()[0]
    assert "errored  every day" in line
    assert "HTTP 500" in line
