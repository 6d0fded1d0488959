import pytest

from outrider import EngineError, Hit, count_tokens
from support import PARTIAL, Fixed, failure, publish_manual

pytestmark = pytest.mark.anyio
QUESTION = "which rows does a partial index cover"


async def test_evidence_is_a_span_of_a_stored_snapshot(make_host, models, web):
    url = publish_manual(web)
    async with make_host(**models) as host:
        reply = await host.call("search", {"query": QUESTION})
        best = reply["evidence"][0]
        page = await host.call("fetch", {"url": url, "content_hash": best["content_hash"]})
    assert PARTIAL in best["excerpt"]
    assert page["markdown"][slice(*best["source_span"].values())] == best["excerpt"]
    assert reply["citations"][0]["citation_id"] == best["citation_id"]
    assert "warning" not in reply


async def test_a_repeat_is_answered_from_the_store(host, web):
    publish_manual(web)
    for refresh in (False, False, True):
        await host.call("search", {"query": QUESTION, "force_refresh": refresh})
    assert (web.hits("/search"), web.hits("/partial")) == (2, 2)


@pytest.mark.parametrize("budget", [100, 200, 300, 500, 900])
async def test_the_best_quote_is_the_last_to_go(host, web, budget):
    publish_manual(web)
    reply = await host.call("search", {"query": QUESTION, "max_tokens_out": budget})
    assert count_tokens(reply) <= budget
    for item in reply["evidence"][:1] if budget > 100 else ():
        assert item["url"].endswith("/partial")
        assert item["source_span"]["end"] - item["source_span"]["start"] == len(item["excerpt"])


async def test_agreement_between_engines_wins(with_engines):
    a, b, c = (Hit(f"https://{name}.test/", "Partial index rows") for name in "abc")
    async with with_engines(Fixed("one", [a, b]), Fixed("two", [c, b])) as host:
        reply = await host.call("search", {"query": QUESTION, "search_depth": "fast"})
    assert reply["results"][0]["url"] == b.url
    assert reply["evidence"] == []


async def test_when_all_fail_each_cause_is_named(with_engines):
    engines = Fixed("one", EngineError("blocked", "a captcha")), Fixed("two", ValueError("bug"))
    async with with_engines(*engines) as host:
        error = await failure(host.call("search", {"query": QUESTION}))
    assert "one: a captcha" in error.message
    assert "two: the plugin failed" in error.message
    assert "SearXNG" in error.hint
    assert [row["outcome"] for row in error.details["engine_telemetry"]] == ["error", "error"]


async def test_a_page_that_cannot_be_read_is_labelled(with_engines, web):
    async with with_engines(Fixed("one", [Hit(f"{web.origin}/gone", "Partial index")])) as host:
        reply = await host.call("search", {"query": QUESTION})
    assert reply["results"][0]["fetch_failed"] == "http_404"
    assert reply["evidence"] == []
