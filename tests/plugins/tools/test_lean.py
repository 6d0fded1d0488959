"""A lean reply of crawl, diff or watch is small, and holds what the next call needs."""

import pytest

from outrider.testing import article

pytestmark = pytest.mark.anyio


@pytest.fixture
def lean(host):
    return lambda tool, **arguments: host.call(tool, arguments | {"detail": "lean"})


async def test_a_lean_crawl_counts_and_says_how_to_read(lean, web):
    links = '<a href="weirs">Weirs</a> <a href="gone">Gone</a>'
    seed = web.add("/docs/", article("Rivers", "Rivers run to the sea.") + links)
    web.add("/docs/weirs", article("Weirs", "A weir raises the level of the river."))
    reply = await lean("crawl", url=seed, include_patterns=["/docs/"])
    assert (reply["crawled"], "pages" in reply) == (2, False)
    assert reply["errors"] == [{"url": f"{seed}gone", "error_reason": "http_404"}]
    assert f"url_pattern {seed}*," in reply["hint"]
    stored = await lean("cache", query="weir level", url_pattern=f"{seed}*")
    assert stored["results"][0]["url"] == f"{seed}weirs"
    asked = await lean("crawl", url=seed, include_full_markdown=True, extract_links=True)
    assert "A weir raises" in asked["pages"][1]["markdown"]
    assert {"from": seed, "to": f"{seed}weirs"} in asked["links"]


async def test_a_lean_watch_leads_to_a_lean_diff(lean, web):
    url = web.add("/a", article("Weirs", "The weir is 3 metres high."))
    [job] = (await lean("watch", action="create", url=url, interval_seconds=60))["jobs"]
    assert job.keys() == {"id", "url", "interval_seconds", "status"}
    quiet = await lean("watch", action="check", job_id=job["id"])
    assert quiet["changes_since_last"] == [{"url": url, "changed": False}]
    web.add("/a", article("Weirs", "The weir is 4 metres high."))
    [change] = (await lean("watch", action="check", job_id=job["id"]))["changes_since_last"]
    old, new = ({"content_hash": change[name]} for name in ("previous_hash", "current_hash"))
    words = await lean("diff", old=old, new=new, granularity="word")
    assert ("[-3-]{+4+}" in words["word_diff"], "unified_diff" in words) == (True, False)
    same = await lean("diff", old={"content_hash": words["new_hash"]}, new={"url": url})
    assert same == {"changed": False, "new_hash": change["current_hash"]}
    assert len(same["new_hash"]) == 12
