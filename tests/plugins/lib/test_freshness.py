"""When a stored copy may answer, and what counts as a change."""

import time
from dataclasses import replace

import pytest

from outrider import Document, Extractor, Scope
from outrider.testing import Answer, article
from support import failure, plugin

pytestmark = pytest.mark.anyio
YEAR = {"Cache-Control": "max-age=31536000"}
NO_STORE = {"Cache-Control": "no-store"}


def page(text, headers=YEAR):
    return Answer(article("Weirs", text), headers=headers)


async def fetch(host, url, **arguments):
    return await host.call("fetch", {"url": url} | arguments)


@pytest.mark.parametrize(
    ("status", "headers", "is_kept"), [(302, NO_STORE, False), (302, {}, False), (301, {}, True)]
)
@pytest.mark.parametrize("way", ["header", "refresh"])
async def test_a_redirect_lives_by_its_own_headers(make_host, web, status, headers, is_kept, way):
    def send_to(path):
        if way == "refresh":
            return Answer(f'<meta http-equiv="refresh" content="0;url={path}">', headers=headers)
        return Answer(status=status, headers=headers | {"Location": path})

    web.add("/v1", page("The first edition."))
    web.add("/v2", page("The second edition."))
    async with make_host(cache_ttl=0) as host:
        await fetch(host, latest := web.add("/latest", send_to("/v1")))
        web.add("/latest", send_to("/v2"))
        assert ("first" in (await fetch(host, latest))["markdown"]) == (is_kept and way == "header")
        assert (await fetch(host, f"{web.origin}/v1"))["cached"]


@pytest.mark.parametrize(
    "now", [Answer("Gone", 410), Answer("No", 404), page("New text.", NO_STORE)]
)
async def test_an_outdated_copy_is_history_only(make_host, web, now):
    async with make_host() as host:
        old = await fetch(host, url := web.add("/a", page("The old text.")))
        web.add("/a", now)
        refresh = fetch(host, url, force_refresh=True)
        await (refresh if now.status == 200 else failure(refresh))
    async with make_host() as host:
        assert (await failure(fetch(host, url, mode="cache"))).reason == "cache_miss"
        assert (await host.call("cache", {"query": "old text"}))["results"] == []
        assert "old text" in (await fetch(host, url, content_hash=old["content_hash"]))["markdown"]


async def test_a_copy_from_a_clock_that_ran_ahead_gives_way(host, web):
    await fetch(host, url := web.add("/a", page("The old text.")))
    stored = await host.store.archive.page(Scope(), url)
    await host.store.archive.save(Scope(), replace(stored, fetched_at=time.time() + 86400))
    web.add("/a", page("The new text."))
    assert (await fetch(host, url))["changed"]
    assert "new text" in (await fetch(host, url, mode="cache"))["markdown"]


class Lines(Extractor):
    """Its second version marks items in another way, and keeps the notes that the first drops."""

    name, priority = "lines", 0

    def __init__(self, version):
        self.version = version

    def accepts(self, reply):
        return True

    async def extract(self, reply, view):
        lines = reply.text.splitlines()
        if self.version == 1:
            return Document("\n".join(f"1. {line}" for line in lines if "Note" not in line))
        return Document("\n\n".join(f"- **{line}**" for line in lines))


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("Price 10\nNote a", "Price 10\nNote a", False),
        ("Price 10\nNote a", "Price 12\nNote a", True),
        ("Price 10\nNote a", "Price 10\nNote a\nSold out", True),
    ],
)
async def test_a_new_extractor_alone_is_no_change(make_host, web, before, after, changed):
    for version, text in ((1, before), (2, after)):
        url = web.add(
            "/a", Answer(text, headers={"ETag": f'"{version}"', "Cache-Control": "no-cache"})
        )
        async with make_host({"lines": plugin(extractors=[Lines(version)])}) as host:
            reply = await fetch(host, url)
    assert (reply["changed"], "**Note a**" in reply["markdown"]) == (changed, True)
    assert "if-none-match" not in web.seen[-1].headers
    assert not changed or reply["diff_summary"].startswith("1 lines added")


@pytest.mark.parametrize(
    ("after", "changed"),
    [
        ("Price 10.5\nIn stock", False),
        ("Price -10.5\nIn stock", True),
        ("Price 10.5", True),
        ("Price 10.5\nIn stock soon", True),
    ],
)
async def test_without_the_old_source_the_words_decide(make_host, web, after, changed):
    url = web.add("/a", "Price 10.5\nIn stock")
    async with make_host({"lines": plugin(extractors=[Lines(1)])}) as host:
        await fetch(host, url)
        stored = await host.store.archive.page(Scope(), url)
        await host.store.archive.remove("", [url])
        await host.store.archive.save(Scope(), stored)
    web.add("/a", after)
    async with make_host({"lines": plugin(extractors=[Lines(2)])}) as host:
        assert (await fetch(host, url, force_refresh=True))["changed"] == changed
