import hmac
import json
import subprocess
import threading
import time

import anyio
import pytest
from mcp import Client

from outrider import (
    Background,
    Caller,
    OutriderError,
    Tool,
    compact,
    count_tokens,
    each_of,
    schema,
)
from outrider.testing import Answer, article
from outrider_policy_channels import deletion
from outrider_policy_channels import records as channels
from outrider_tool_jobs import arguments, attempt, state, task
from outrider_transport_mcp.server import build
from support import PROGRAM, failure, plugin, run

pytestmark = pytest.mark.anyio


def call(host, tool, channel="", **given):
    return host.call(tool, given, caller=Caller.user(channel))


def jobs(host, action, job=None, channel="", **given):
    return call(host, "jobs", channel, action=action, job_id=job and job["job_id"], **given)


def ended(host, job, channel=""):
    return jobs(host, "status", job, channel, wait_seconds=30)


async def parts(host, job, action="result", **given):
    found = [await jobs(host, action, job, wait_seconds=30, **given)]
    while cursor := found[-1].get("next_cursor"):
        found.append(await jobs(host, action, job, cursor=cursor, **given))
    return found


async def until(condition):
    with anyio.fail_after(20):
        while not await condition():  # noqa: ASYNC110
            await anyio.sleep(0.05)


async def all_records(host):
    return [
        each async for each in each_of(lambda after: host.store.records.scan(None, None, after))
    ]


def site(web, count, seconds=0.0, missing=0):
    reads = []

    def page(number):
        def answer(seen):
            reads.append(number)
            time.sleep(seconds)
            body = article(f"Heron {number}", f"Heron number {number} wades in the marsh. " * 12)
            return Answer(body=body)

        return answer

    urls = [web.add(f"/p{number}", page(number)) for number in range(count)]
    links = "".join(f'<a href="/p{n}">Page {n}</a> ' for n in range(count + missing))
    front = article("Birds", "All the birds of the marsh. " * 9)
    return web.add("/", front.replace("</main>", f"{links}</main>")), urls, reads


def slow_tool(run):
    tool = Tool("slow", "web", "Waits.", {}, schema.record(), run, background=Background())
    return {"test": plugin(tools=[tool])}


async def forever(call, given):
    await anyio.sleep_forever()


@pytest.fixture
async def server(make_host):
    async with make_host(crawl_delay_ms=0) as host:
        host.reside()
        yield host


async def test_a_crawl_is_read_in_parts_that_fit(server, web):
    seed, urls, _ = site(web, 55, missing=25)
    job = await call(server, "crawl", url=seed, max_pages=100, background=True)
    assert job["status"] == "queued" and "warning" not in job
    found = await parts(server, job, max_tokens_out=2000)
    pages = [page for part in found for page in part["pages"]]
    assert len(found) > 2 and all(count_tokens(part) <= 2000 for part in found)
    assert sorted(page["url"] for page in pages) == sorted([seed, *urls])
    assert all("wades" in page["markdown"] and "metadata" in page for page in pages[1:])
    errors = [
        row for part in await parts(server, job, "errors", limit=10) for row in part["errors"]
    ]
    assert len({row["url"] for row in errors}) == 25
    status = await jobs(server, "status", job)
    assert (status["status"], status["subject"], status["counts"]["pages"]) == ("done", seed, 56)
    lean = await jobs(server, "result", job, detail="lean")
    assert "pages" not in lean and lean["crawled"] == 56 and f"{web.origin}/*" in lean["hint"]
    assert "wades" not in compact([each.value for each in await all_records(server)])


async def test_on_postgres_a_job_leaves_its_parts_a_place(make_host, web, database_url):
    store = {"store": "postgres", "database_url": database_url}
    async with make_host(worker_concurrency=1, crawl_delay_ms=0, **store) as host:
        host.reside()
        job = await call(host, "crawl", url=site(web, 8)[0], background=True)
        assert len((await parts(host, job))[0]["pages"]) == 9


async def test_a_page_larger_than_the_budget_says_where_it_goes_on(server, web):
    url = web.add("/long", article("Long", *[f"Paragraph {n} is here. " * 20 for n in range(60)]))
    for tool, given in (
        ("crawl", {"url": url}),
        ("fetch", {"urls": [url]}),
        ("fetch", {"url": url}),
    ):
        job = await call(server, tool, background=True, **given)
        (part,) = await parts(server, job, max_tokens_out=900)
        assert count_tokens(part) <= 900 and part.get("pages", [part])[0]["next_offset"]


@pytest.mark.parametrize("detail", ["lean", "full"])
async def test_many_addresses_make_a_job(server, web, detail):
    _, urls, _ = site(web, 21)
    job = await call(server, "fetch", urls=[*urls, f"{web.origin}/none"], detail=detail)
    pages = [page for part in await parts(server, job, detail=detail) for page in part["pages"]]
    assert [page["url"] for page in pages[:-1]] == urls and "error" in pages[-1]
    assert all("wades" in page["markdown"] for page in pages[:-1])
    assert (await jobs(server, "errors", job))["errors"] == pages[-1:]
    assert "wades" not in compact([each.value for each in await all_records(server)])


@pytest.mark.parametrize(
    ("tool", "name", "field"), [("research", "question", "report"), ("agent", "prompt", "result")]
)
async def test_an_answer_as_a_job_is_erased_by_clear(server, web, tool, name, field):
    web.add("/heron", article("Herons", "The grey heron wades in the marsh to catch fish. " * 5))
    job = await call(
        server, tool, background=True, **{name: "Where does the grey heron catch fish?"}
    )
    assert "marsh" in compact((await parts(server, job, detail="lean"))[0][field])
    assert "marsh" in server.tool("jobs").render(await jobs(server, "result", job))
    await call(server, "cache", clear=True, url_pattern="*heron*")
    result = await jobs(server, "result", job, detail="lean")
    assert "marsh" not in compact(result) and "clear" in server.tool("jobs").render(result)


async def test_clear_takes_only_its_own_pages_from_a_crawl(server, web):
    seed, urls, _ = site(web, 3)
    job = await call(server, "crawl", url=seed, background=True)
    await ended(server, job)
    await call(server, "cache", clear=True, url_pattern=urls[1])
    result = await jobs(server, "result", job)
    pages = {page["url"]: page for page in result["pages"]}
    assert pages[urls[1]]["error_reason"] == "cache_miss" and "wades" in pages[urls[2]]["markdown"]
    assert "1 of these pages" in server.tool("jobs").render(result)
    assert "Heron 1" not in compact([result, [each.value for each in await all_records(server)]])


async def test_a_job_does_not_bring_back_a_page_that_was_cleared_while_it_ran(server, web):
    first, go_on = site(web, 1)[1][0], threading.Event()
    last = web.add("/last", lambda seen: go_on.wait(20) and article("Last", "The end. " * 30))
    job = await call(server, "fetch", urls=[first, last], background=True)

    async def has_a_page():
        return (await jobs(server, "status", job))["counts"].get("pages")

    await until(has_a_page)
    await call(server, "cache", clear=True, url_pattern=first)
    go_on.set()
    (result,) = await parts(server, job)
    assert "wades" not in compact(result) and "The end" in result["pages"][1]["markdown"]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("crawl", {"url": "https://example.test", "include_patterns": ["("]}),
        ("fetch", {}),
        ("fetch", {"url": "https://example.test", "actions": [{"type": "scroll"}]}),
        ("fetch", {"url": "https://example.test", "webhook": "mailto:me"}),
        ("research", {"question": " "}),
        ("agent", {"prompt": "Who?", "schema": {"type": "nothing"}}),
    ],
)
async def test_bad_arguments_make_no_job(host, tool, given):
    assert (await failure(call(host, tool, background=True, **given))).status == 400
    assert (await jobs(host, "list"))["jobs"] == []


async def test_a_file_cannot_go_to_a_job(host, tmp_path):
    (file := tmp_path / "notes.txt").write_text("Notes.")
    assert "file" in (await failure(call(host, "fetch", url=file, background=True))).message


async def test_a_failure_is_in_the_status(server, web):
    job = await call(server, "fetch", url=f"{web.origin}/none", background=True)
    status = await ended(server, job)
    assert status["status"] == "failed" and "404" in status["error"]


async def test_another_process_cancels_a_crawl(server, make_host, web):
    seed, _, reads = site(web, 200, seconds=0.2)
    job = await call(server, "crawl", url=seed, max_pages=300, background=True)

    async def has_pages():
        return (await jobs(server, "status", job))["counts"].get("pages", 0) > 2

    await until(has_pages)
    async with make_host() as other:
        assert (await jobs(other, "cancel", job))["status"] == "cancelled"
    await anyio.sleep(1.5)
    count = len(reads)
    await anyio.sleep(0.6)
    assert len(reads) == count < 200
    result = await jobs(server, "result", job)
    assert result["status"] == "cancelled" and "when it stopped" in result["hint"]
    assert 2 < result["total"] <= count + 1 and "wades" in result["pages"][1]["markdown"]


@pytest.mark.parametrize("ends_unaware", [False, True])
async def test_a_cancelled_crawl_keeps_its_pages_and_errors(server, web, ends_unaware):
    release = threading.Event()
    links = '<a href="/cut/gone">Gone</a> <a href="/cut/slow">Slow</a>'
    seed = web.add("/cut/", f"<main><p>{'A heron wades. ' * 30}</p>{links}</main>")
    web.add("/cut/slow", lambda _: release.wait(20) and f"<p>{'A crane waits. ' * 30}")
    job = await call(server, "crawl", url=seed, background=True)

    async def has_an_error():
        return (await jobs(server, "status", job))["counts"].get("errors")

    await until(has_an_error)
    await jobs(server, "cancel", job)
    if ends_unaware:
        release.set()
        await anyio.sleep(1.5)
    errors, result = await jobs(server, "errors", job), await jobs(server, "result", job)
    release.set()
    assert errors["errors"] == [{"url": f"{seed}gone", "error_reason": "http_404"}]
    assert result["pages"][0]["url"] == seed


async def test_a_slow_crawl_becomes_a_job_and_reads_no_page_again(make_host, web):
    seed, _, reads = site(web, 12)
    async with make_host(crawl_delay_ms=250, jobs_after_seconds=2) as host:
        host.reside()
        given = {"url": seed, "force_refresh": True}
        job = await host.call("crawl", given, caller=Caller.user(), can_wait=False)
        assert "became a job" in job["hint"]
        assert (await parts(host, job))[0]["crawled"] == 13
    assert len(reads) <= 13  # One may have been on its way.


async def test_over_mcp_only_a_slow_crawl_becomes_a_job(make_host, web):
    seed, urls, _ = site(web, 4, seconds=0.3)
    async with (
        make_host(jobs_after_seconds=0.2) as host,
        Client(build(host, Caller.user())) as client,
    ):

        async def reply(tool, **given):
            return (await client.call_tool(tool, given)).structured_content

        host.reside()
        assert "markdown" in await reply("fetch", url=urls[0])
        assert (await reply("crawl", url=seed, max_pages=2, background=False))["crawled"] == 2
        job = await reply("crawl", url=seed)
        result = await reply("jobs", action="result", job_id=job["job_id"], wait_seconds=30)
        assert result["crawled"] == 5 and "pages" not in result and "`cache`" in result["hint"]
        result = await reply("jobs", action="result", job_id=job["job_id"], detail="full")
        assert len(result["pages"]) == 5


async def test_secrets_are_not_shown_or_exported_and_go_at_the_end(make_host, web):
    seen = []
    url = web.add(
        "/private",
        lambda request: (
            seen.append(request) or Answer(body=article("Mine", "Private words. " * 20))
        ),
    )
    async with make_host() as host:
        started = [
            await call(host, "fetch", urls=[url], headers={"X-Key": "hunter2"}, background=True),
            await call(host, "fetch", url=url.replace("://", "://me:hunter2@"), background=True),
        ]
        lasting = [each.value for each in await all_records(host) if each.expires_at is None]
        assert "hunter2" not in compact([lasting, await jobs(host, "list")])
        await call(host, "cache", clear=True, url_pattern="*other*")
        host.reside()
        for job in started:
            result = compact(await parts(host, job))
            assert "Private words" in result and "hunter2" not in result

        async def are_gone():
            return "hunter2" not in compact([each.value for each in await all_records(host)])

        await until(are_gone)
    assert "hunter2" in [request.headers.get("x-key") for request in seen]


async def test_the_webhook_is_signed_and_retried(server, web, monkeypatch):
    monkeypatch.setattr(task, "_FIRST_RETRY", 0.1)
    posts = []
    hook = web.add(
        "/hook", lambda seen: posts.append(seen) or Answer(status=500 if len(posts) < 2 else 204)
    )
    job = await call(server, "crawl", url=site(web, 1)[0], webhook=hook, webhook_secret="sesame")

    async def is_delivered():
        return (await jobs(server, "status", job))["webhook"] == "delivered"

    await until(is_delivered)
    post = posts[1]
    signed = f"{post.headers['x-outrider-timestamp']}.".encode() + post.body
    assert (
        post.headers["x-outrider-signature"]
        == f"sha256={hmac.digest(b'sesame', signed, 'sha256').hex()}"
    )
    assert len(posts) == 2 and json.loads(post.body)["status"] == "done"
    assert "sesame" not in compact([each.value for each in await all_records(server)])


async def test_a_job_expires_with_all_its_records(make_host, web):
    async with make_host(jobs_keep_hours=1 / 3600, crawl_delay_ms=0) as host:
        host.reside()
        job = await call(host, "crawl", url=site(web, 2)[0], background=True)

        async def is_gone():
            return not any(
                job["job_id"] in each.key + each.kind for each in await all_records(host)
            )

        await until(is_gone)
        assert (await failure(jobs(host, "status", job))).status == 404


async def test_a_channel_has_its_own_jobs_and_pays_once(server, web):
    await channels.create(
        server, {"id": "team", "tools": ["web"], "web_tools_rate_limit": 1, "token": True}
    )
    seed = site(web, 3)[0]
    job = await call(server, "crawl", "team", url=seed, background=True)
    assert (await ended(server, job, "team"))["status"] == "done"
    assert len((await jobs(server, "result", job, "team"))["pages"]) == 4
    assert (await failure(jobs(server, "status", job))).status == 404
    assert (
        await failure(call(server, "research", "team", question="Why?", background=True))
    ).status == 403
    assert (await failure(call(server, "crawl", "team", url=seed, background=True))).status == 429


async def test_a_job_stops_with_its_channels_tool_and_goes_with_the_channel(
    make_host, web, monkeypatch
):
    monkeypatch.setattr(arguments, "_SWEEP_SECONDS", 0.1)
    async with make_host(slow_tool(forever)) as host:
        host.reside()
        for name in ("off", "gone"):
            await channels.create(host, {"id": name, "token": True})
        job = await call(host, "slow", "off", background=True)
        doomed = await call(host, "slow", "gone", webhook=web.origin, webhook_secret="sesame")
        await anyio.sleep(0.3)
        await channels.change(host, "off", {"tools": ["research"]})
        await deletion.delete(host, "gone")
        assert (await ended(host, job, "off"))["error_reason"] == "tool_disabled"

        async def is_gone():
            return all(each.key != doomed["job_id"] for each in await all_records(host))

        await until(is_gone)


async def test_unfinished_jobs_are_bounded_and_say_what_they_wait_for(make_host):
    async with make_host(slow_tool(forever), jobs_max_unfinished=2) as host:
        job, _ = [await call(host, "slow", background=True) for _ in range(2)]
        assert "outrider worker" in job["warning"]
        assert "No process" in (await jobs(host, "status", job))["warning"]
        assert (await failure(call(host, "slow", background=True))).status == 429
        await jobs(host, "cancel", job)
        await call(host, "slow", background=True)
        listed = [
            row["status"]
            for part in await parts(host, None, "list", limit=2)
            for row in part["jobs"]
        ]
        assert listed == ["queued", "queued", "cancelled"]


async def test_an_outage_of_the_store_fails_no_job(make_host, monkeypatch):
    monkeypatch.setattr(attempt, "_OUTAGE_SECONDS", 0)
    runs = []

    async def flaky(call, given):
        runs.append(call.job.since)
        if len(runs) < 3 * attempt.MAX_ATTEMPTS:
            raise OutriderError("store_unavailable", "The store is away.", status=503)
        return {}

    async with make_host(slow_tool(flaky)) as host:
        host.reside()
        assert (await ended(host, await call(host, "slow", background=True)))["status"] == "done"
    assert len(set(runs)) == 1


@pytest.mark.parametrize(("advances", "status"), [(False, "failed"), (True, "done")])
async def test_only_a_job_that_gets_no_further_fails_of_its_deaths(
    make_host, monkeypatch, advances, status
):
    async def killed(self):
        """A killed process hands nothing back."""

    monkeypatch.setattr(attempt.Attempt, "_hand_back", killed)
    monkeypatch.setattr(attempt, "_POLL_SECONDS", 0.01)
    runs = []

    async def dying(call, given):
        runs.append(1)
        if len(runs) <= 2 * attempt.MAX_ATTEMPTS:
            call.job.counts["pages"] = len(runs) if advances else 1
            await anyio.sleep(0.1)
            process.cancel()
            await anyio.sleep_forever()
        return {}

    async with make_host(slow_tool(dying)) as host:
        job = await call(host, "slow", background=True)
        while not (stored := await state.read(host, "", job["job_id"])).has_ended:
            with anyio.CancelScope() as process:
                await attempt.Attempt(host, stored).run()
        assert stored.status == status


async def test_a_lean_crawl_has_the_pages_that_it_was_asked_for(server, web):
    seed = site(web, 2)[0]
    job = await call(server, "crawl", url=seed, include_full_markdown=True, background=True)
    (lean,) = await parts(server, job, detail="lean")
    assert set(lean["pages"][1]) == {"url", "title", "markdown"}


async def test_a_cut_row_keeps_its_address_and_names_the_command(server, web):
    url = web.add("/long", article("Long", *[f"Paragraph {n} is here. " * 20 for n in range(60)]))
    job = await call(server, "fetch", urls=[url], background=True)
    for budget in (200, 300, 900):
        (part,) = await parts(server, job, max_tokens_out=budget)
        (row,) = part["pages"]
        assert row["url"] == url and count_tokens(part) <= budget
        command = f"outrider fetch {url} --offset {row['next_offset']}"
        assert command in server.tool("jobs").render(part)


@pytest.mark.parametrize("is_replaced", [False, True])
async def test_a_job_stops_with_the_token_that_started_it(make_host, is_replaced):
    async with make_host(slow_tool(forever)) as host:
        host.reside()
        token = (await channels.create(host, {"id": "team", "token": True}))["token"]
        holder = Caller("team", is_admin=False, token=token)
        job = await host.call("slow", {"background": True}, caller=holder)
        admins = await call(host, "slow", "team", background=True)
        assert (await jobs(host, "status", job, "team", wait_seconds=0.6))["status"] != "failed"
        assert token not in compact([each.value for each in await all_records(host)])
        await channels.change(host, "team", {"token": is_replaced})
        assert (await ended(host, job, "team"))["error_reason"] == "unauthorized"
        assert (await jobs(host, "status", admins, "team"))["status"] == "running"


async def test_a_webhook_whose_address_is_gone_has_failed(host, web):
    job = await call(host, "fetch", url=web.origin, webhook=web.origin, webhook_secret="sesame")
    await host.store.records.delete("*", "job_secrets", job["job_id"])
    host.reside()

    async def was_tried():
        return "webhook_error" in await jobs(host, "status", job)

    await until(was_tried)
    assert (await jobs(host, "status", job))["webhook"] == "failed"


async def test_the_result_of_a_failed_job_is_a_failure(server, web):
    has_failed = server.tool("jobs").has_failed
    for given in ({"url": f"{web.origin}/none"}, {"urls": [f"{web.origin}/none"]}):
        (result,) = await parts(server, await call(server, "fetch", background=True, **given))
        assert has_failed({"action": "result"}, result)
        assert not has_failed({"action": "status"}, result)


def test_the_command_reads_several_addresses_and_fails_if_all_do(env, web):
    url, missing = site(web, 1)[1][0], f"{web.origin}/none"
    some = run(env, "fetch", url, missing)
    assert (some.returncode, some.stdout.count("==> ")) == (0, 2)
    none = run(env, "fetch", f"{missing}2", missing)
    assert none.returncode == 1 and "0 of 2 pages read, 2 failed" in none.stderr
    assert "quotes" in run(env, "fetch", url, "--focus", "which", "heron").stderr


def test_the_commands_list_jobs_without_their_internals(env, web, tmp_path):
    run(env, "fetch", web.origin, "--background")
    assert "queued" in run(env, "jobs").stdout
    report = run(env, "export", "--all", tmp_path / "backup.jsonl").stdout
    assert "jobs (1)" in report and "job_" not in report


def test_a_job_outlives_kill_9(env, web):
    seed, _, reads = site(web, 40, seconds=0.15)
    started = run(env, "crawl", seed, "--max-pages", "50", "--background")
    assert "outrider serve" in started.stdout
    job_id = started.stdout.split()[1]
    short_lease = (
        "import outrider._lease as l, outrider.__main__ as m; l.LEASE_SECONDS = 2; m.main()"
    )
    command = [PROGRAM[0], "-c", short_lease, "serve", "--port", "0"]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as first:
        limit = time.monotonic() + 60
        while len(reads) < 15 and time.monotonic() < limit:
            time.sleep(0.02)
        first.kill()
    assert 15 <= len(reads) < 40
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as second:
        try:
            done = run(env, "jobs", "result", job_id, "--wait-seconds", "45", "--json")
        finally:
            second.terminate()
    assert len(json.loads(done.stdout)["pages"]) == 41 and len(reads) < 50
