import json
import shutil
import time

import pytest

from outrider import Page, Scope, content_hash
from outrider.testing import article
from support import failure, run

pytestmark = pytest.mark.anyio

PAGES = {
    "/cats": ("Cats", "Kittens purr and chase mice around the barn."),
    "/dogs": ("Dogs", "Puppies bark and chase sticks around the garden."),
    "/pets": ("Pets", "Household animals such as cats and dogs chase toys."),
    "/pool": ("Pools", "Set max_connections to stop the database running out of sessions."),
    "/sticks": ("Sticks", "Sticks, sticks and more sticks: chase them. Chase!"),
}


async def fill(host, web):
    for path, text in PAGES.items():
        await host.call("fetch", {"url": web.add(path, article(*text))})


async def titles(host, **arguments):
    return [row["title"] for row in (await host.call("cache", arguments))["results"]]


async def test_questions_identifiers_phrases_and_filters(host, web):
    await fill(host, web)
    assert await titles(host, query="What does max_connections do?") == ["Pools"]
    assert (await titles(host, query='"chase sticks"'))[0] == "Dogs"
    assert await titles(host, query="chase", url_pattern="/cats") == ["Cats"]
    assert await titles(host, query="chase", since="2999-01-01") == []
    assert await titles(host, limit=1) == ["Sticks"]
    assert (
        "keywords alone"
        in (await host.call("cache", {"query": "cats", "mode": "hybrid"}))["warning"]
    )


async def test_clear_needs_a_filter_and_every_word(host, web):
    await fill(host, web)
    assert (
        "filter" in (await failure(host.call("cache", {"clear": True, "url_pattern": " "}))).message
    )
    assert (await host.call("cache", {"clear": True, "query": "chase mice"}))["cleared"] == 1
    reply = await host.call("cache", {"clear": True, "url_pattern": f"{web.origin}/p"})
    assert reply["cleared"] == 0


async def test_changes_and_history(host, web):
    await fill(host, web)
    url = web.add("/cats", article("Cats", "Cats sleep."))
    del web.routes["/dogs"]
    changes = {
        row["url"][-4:]: row
        for row in (await host.call("cache", {"check_changes": True}))["changes"]
    }
    assert [name for name, row in changes.items() if row["changed"]] == ["cats"]
    assert changes["dogs"]["error_reason"] == "http_404"
    history = (await host.call("cache", {"history": url}))["history"]
    assert [row["content_hash"] for row in history] == [
        changes["cats"]["current_hash"],
        changes["cats"]["previous_hash"],
    ]


async def test_hybrid_through_damage_and_a_change_of_embedder(make_host, models, web, tmp_path):
    async def best(**settings):
        async with make_host(store="lancedb", **models | settings) as host:
            if not web.seen:
                await fill(host, web)
            assert await titles(host, query="feline") == []
            return (await titles(host, query="feline", mode="hybrid"))[0], host.embedder

    title, embedder = await best()
    assert title == "Cats"
    for file in (tmp_path / "data" / "index").rglob("*.lance"):
        if file.is_file():
            file.write_bytes(b"damaged")
    assert (await best())[0] == "Cats"
    shutil.copytree(embedder._folder, tmp_path / "model")
    (tmp_path / "model" / "config.json").write_text("{}")
    (tmp_path / "model" / "onnx").mkdir()
    (tmp_path / "model" / "model.onnx").rename(tmp_path / "model" / "onnx" / "model_quantized.onnx")
    assert (await best(embedder=tmp_path / "model", cache_dir=tmp_path / "cache"))[0] == "Cats"
    assert len(list((tmp_path / "data" / "index").glob("*/*/*.lance"))) == 3


async def test_eviction_spares_watched_pages(make_host):
    async with make_host(cache_max_mb=0.01) as host:
        await host.store.archive.pin("", "job", [content_hash("0 " * 1500)])
        for n in range(6):
            await host.store.archive.save(
                Scope(),
                Page(f"https://a.test/{n}", str(n), f"{n} " * 1500, time.time()),
                quota=10_000,
            )
        assert await titles(host) == ["5", "4", "0"]


def test_export_and_import(env, web, tmp_path):
    for text in ("Weirs are old.", "Weirs are new."):
        run(env, "fetch", url := web.add("/a", article("Weirs", text)), "--force-refresh")
    file = tmp_path / "pages.jsonl"
    assert run(env, "export", file).returncode == 0
    assert "exists" in run(env, "export", file).stderr
    env["OUTRIDER_DATA_DIR"] = str(tmp_path / "other")
    (tmp_path / "bad.jsonl").write_bytes(file.read_bytes() + b'{"url": "a.test"}')
    assert "Line 3" in run(env, "import", tmp_path / "bad.jsonl").stderr
    assert "No stored page" in run(env, "cache", "weirs").stdout
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    for _ in range(2):
        run(env, "import", file)
    assert len(json.loads(run(env, "cache", "--history", url, "--json").stdout)["history"]) == 2
    assert "Weirs are new." in run(env, "fetch", url, "--mode", "cache").stdout


async def test_find_similar(make_host, models, web):
    async with make_host(store="lancedb", **models) as host:

        async def similar(**arguments):
            return await host.call("find_similar", arguments)

        web.add("/pets", article(*PAGES["/pets"]))
        cold = await similar(concept="household animals")
        assert (cold["method"], cold["search_hits"]) == ("search", 1)
        assert web.origin in cold["cold_start"]
        await fill(host, web)
        reply = await similar(
            url=f"{web.origin}/pets", mode="web-expansion", include_ranking_debug=True
        )
        assert {row["title"] for row in reply["results"][:2]} == {"Cats", "Dogs"}
        assert "Pets" not in [row["title"] for row in reply["results"]]
        assert set(reply["results"][0]["ranking_debug"]) == {
            "rrf_score",
            "fts5_rank",
            "embedding_rank",
            "web_rank",
        }
        assert (await similar(concept="cats", mode="cache", threshold=0.5))["results"] == []
        hub = web.add(
            "/hub", '<p>Our database notes: <a href="/dogs">one</a>, <a href="/pool">two</a>.</p>'
        )
        assert (await similar(url=hub, mode="crawl-rank"))["results"][0]["title"] == "Pools"
