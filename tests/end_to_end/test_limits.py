"""Selectors, patterns and pages that would take any amount of time or memory."""

from concurrent.futures import ThreadPoolExecutor
from time import sleep

import anyio
import psutil
import pytest

from outrider.testing import article
from support import failure, serving

pytestmark = pytest.mark.anyio
TABLE = "<table>" + "<tr><td>River<td>12" * 1000
SELECTOR = "tr.header ~ tr ~ tr ~ tr"


def field(pattern):
    return {"properties": {"code": {"type": "string", "pattern": pattern}}}


async def test_slow_selectors_and_patterns_are_refused_while_pages_are_read(host, web):
    url, errors = web.add("/table", TABLE), []
    calls = [
        ("extract", {"html": TABLE, "css_selector": SELECTOR}),
        ("extract", {"html": f"<p>Code: {'a' * 80}b", "schema": field("(a|aa)+$")}),
        ("watch", {"action": "create", "url": url, "selector": SELECTOR, "interval_seconds": 60}),
    ]

    async def refused(name, arguments):
        errors.append(await failure(host.call(name, arguments)))

    async with anyio.create_task_group() as group:
        for call in calls:
            group.start_soon(refused, *call)
        assert "River" in (await host.call("fetch", {"url": url}))["markdown"]
        assert not errors
    assert [(e.reason, "took over 5 s" in e.message) for e in errors] == [
        ("invalid_input", True)
    ] * 3


async def test_a_schemas_patterns_are_compiled_without_growing(host):
    async def code(pattern):
        reply = await host.call("extract", {"html": "<p>Code: aaa", "schema": field(pattern)})
        return reply["data"]["code"]

    assert await code("^a{3}$") == "aaa"
    assert await code("(a{60000}){60000}") is None
    for wrong in ("(", "a{99999999999999999999}"):
        assert (await failure(code(wrong))).reason == "invalid_input"


async def test_references_that_multiply_are_refused(host):
    levels = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 6} for n in range(5)}
    schema = {
        "$defs": levels | {"5": {"type": "string"}},
        "properties": {f"field{n}": {"$ref": "#/$defs/0"} for n in range(400)},
    }
    error = await failure(host.call("extract", {"html": "<p>a", "schema": schema}))
    assert "too many" in error.message


async def test_a_pages_own_selectors_do_not_backtrack(host, web):
    page = "<style>.x div div div { display: none }</style><p class=x></p>" + "<div>" * 1500
    reply = await host.call("fetch", {"url": web.add("/deep", f"{page}The weir is open.")})
    assert "The weir is open." in reply["markdown"]


async def test_a_large_page_does_not_hold_up_a_small_one(host, web):
    large = web.add("/large", "<table>" + "<tr><td>River<td>12" * 105_000)
    done = []

    async def fetch(url):
        done.append((await host.call("fetch", {"url": url}))["url"])

    small = web.add("/small", article("Weirs", "A weir raises the river."))
    async with anyio.create_task_group() as group:
        group.start_soon(fetch, large)
        while not (done or psutil.Process().children()):  # noqa: ASYNC110
            await anyio.sleep(0.01)
        await fetch(small)
    assert done == [small, large]


def test_a_server_with_a_stuck_selector_answers_and_stops(env):
    # The padding raises the job's limit to half a minute.
    arguments = {"html": f"<!--{' ' * 2_500_000}-->{TABLE}", "css_selector": SELECTOR}
    with ThreadPoolExecutor() as threads, serving(env | {"OUTRIDER_STORE": "sqlite"}) as client:
        stuck = threads.submit(client.post, "/v1/extract", json=arguments)
        server = psutil.Process(client.process.pid)
        while not any(child.cpu_times().user > 1 for child in server.children()):
            assert not stuck.done(), stuck.result().text
            sleep(0.05)
        workers = server.children()
        assert client.get("/health").status_code == 200
        assert not stuck.done()
        client.process.terminate()
        assert client.process.wait(60) == 0
        assert not any(worker.is_running() for worker in workers)
