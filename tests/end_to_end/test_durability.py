"""Several processes on one data folder, sudden deaths, and a full disk."""

import json
import os
import random
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import httpx
import pytest

from outrider.testing import article
from support import run, serving

ROUNDS = int(os.environ.get("KILL_ROUNDS", "3"))


def site(web):
    def page(seen):
        links = "".join(f'<a href="{n}">next</a>' for n in range(300))
        return article(seen.path, f"Gauge {seen.path.replace('/', 'x')} is read hourly.").replace(
            "<nav>", f"<nav>{links}"
        )

    web.add("*", page)


def stored(env):
    with closing(sqlite3.connect(f"{env['OUTRIDER_DATA_DIR']}/ledger.sqlite")) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        urls = [row[0] for row in db.execute("select url from versions")]
    assert len(urls) == len(set(urls))
    return set(urls)


def test_four_processes_fetch_search_and_clear(env, web):
    site(web)

    def work(number, client):
        def call(tool, **arguments):
            return client.post(f"/v1/{tool}", json=arguments).raise_for_status().json()

        for n in range(15):
            for folder in (f"keep{number}", "keepall", "drop"):
                call("fetch", url=f"{web.origin}/{folder}/{n}")
            found = [
                row["url"]
                for row in call("cache", query=f"xkeep{number}x{n} xkeepallx{n}")["results"]
            ]
            assert sorted(found) == sorted(
                f"{web.origin}/keep{name}/{n}" for name in (number, "all")
            )
            if n % 5 == number:
                call("cache", clear=True, url_pattern="*/drop/*")
            time.sleep(0.3)

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        list(pool.map(work, range(4), [stack.enter_context(serving(env)) for _ in range(4)]))
    assert len([url for url in stored(env) if "keep" in url]) == 5 * 15


def test_killed_in_mid_crawl(env, web):
    site(web)
    acknowledged, seeded = set(), random.Random(1)
    for number in range(ROUNDS):
        with serving(env) as client, ThreadPoolExecutor() as pool:
            crawl = pool.submit(
                client.post, "/v1/crawl", json={"url": f"{web.origin}/{number}/0", "max_pages": 300}
            )
            for n in range(seeded.randint(2, 12)):
                acknowledged.add(
                    client.post("/v1/fetch", json={"url": f"{web.origin}/own{number}/{n}"}).json()[
                        "url"
                    ]
                )
                client.post("/v1/cache", json={"query": "gauge"})
            client.process.kill()
            with suppress(httpx.TransportError):
                crawl.result()
        assert acknowledged <= stored(env)
    assert json.loads(run(env, "cache", "--clear", "--url-pattern", "*", "--json").stdout)[
        "cleared"
    ] >= len(acknowledged)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on the size of files")
def test_a_full_disk(env, web):
    import resource

    run(env, "fetch", web.add("/a", article("Weirs", "A weir raises the river.")))
    large = web.add("/b", article("Large", *(f"Line {n} of many." for n in range(20_000))))
    full = run(
        env,
        "fetch",
        large,
        "--json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2),
    )
    assert json.loads(full.stdout)["error_reason"] == "disk_full"
    assert "A weir raises" in run(env, "cache", "weir").stdout
