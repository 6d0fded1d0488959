import time
from datetime import date, timedelta

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider import EngineError, Hit, Page, Scope
from outrider.testing import Answer, article
from outrider_lib_core.pages import page_key
from support import PARTIAL, Fixed, failure, plugin, publish_manual, run

pytestmark = pytest.mark.anyio

TODAY = date.today()
CAPTCHA = EngineError("blocked", "a captcha")


def hits(*hosts):
    return [Hit(f"https://{host}/", f"River gauges at {host}") for host in hosts]


async def search(host, **arguments):
    return await host.call(
        "search", {"query": "river gauges", "include_content": False} | arguments
    )


async def urls(host, **arguments):
    return [row["url"].partition("://")[2] for row in (await search(host, **arguments))["results"]]


async def test_domain_lists_hold_where_the_engine_ignores_them(with_engines):
    async with with_engines(
        Fixed("one", hits("a.test", "docs.a.test", "nota.test", "b.test"))
    ) as host:
        assert sorted(await urls(host, include_domains="https://WWW.A.test/x?y")) == [
            "a.test/",
            "docs.a.test/",
        ]
        assert await urls(host, exclude_domains=["*.a.test, b.test"]) == ["nota.test/"]
        assert await urls(host, query="river gauges site:b.test") == ["b.test/"]
        assert await urls(
            host, agent_context={"recent_urls": ["http://www.a.test", "b.test", "?"]}
        ) == ["docs.a.test/", "nota.test/"]


async def test_dates(with_engines):
    found = [
        Hit("https://old.test/", "Gauges", published=date(2001, 1, 1)),
        Hit("https://undated.test/", "Gauges"),
        Hit("https://path.test/2002/03/04/x", "Gauges"),
        Hit("https://new.test/", "Gauges", published=TODAY - timedelta(2)),
    ]
    async with with_engines(Fixed("one", found)) as host:
        assert await urls(host, time_range="week") == ["new.test/", "undated.test/"]
        [row] = (await search(host, from_date="2002-01-01", to_date="2002-12-31"))["results"]
        assert row["freshness_signal"] == {
            "published_date": "2002-03-04",
            "inferred": True,
            "confidence": "low",
        }
        assert "YYYY" in (await failure(search(host, from_date="3/4/2002"))).hint


async def test_exact_match_reads_the_page_and_mirrors_merge(with_engines, web):
    texts = {"/a": "Gauges on a river.", "/b": "Two River  gauges.", "/c": "Two River  gauges."}
    found = [Hit(web.add(path, article("Notes", text)), "Notes") for path, text in texts.items()]
    async with with_engines(Fixed("one", found)) as host:
        reply = await search(
            host,
            exact_match=True,
            include_content=True,
            include_full_markdown=True,
            include_favicon=True,
            citation_format="anthropic_tags",
        )
    [row] = reply["results"]
    assert (row["url"], row["favicon"]) == (found[1].url, f"{web.origin}/favicon.ico")
    assert "Two River gauges." in row["markdown_content"]
    assert reply["citations_xml"].startswith("<source id=")
    assert reply["citations"][0]["link"].endswith("#:~:text=Two%20River%20gauges.")


async def test_spellings_of_one_address_merge(with_engines):
    one = Fixed("one", [Hit("https://www.a.test/x/?utm_source=z&id=1", "Gauges")])
    async with with_engines(
        one, Fixed("two", [Hit("http://m.a.test/x?id=1&gclid=9", "Gauges")])
    ) as host:
        assert await urls(host) == ["www.a.test/x/?id=1"]


@given(st.from_regex(r"[a-z]{1,8}", fullmatch=True), st.integers(0, 99))
def test_only_tracking_is_ignored(word, number):
    url = f"https://a.test/{word}?id={number}"
    assert page_key(f"{url}&utm_medium={word}") == page_key(url) != page_key(f"{url}1")


async def test_context_moves_a_result_up_and_the_score_says_so(with_engines):
    found = [
        Hit("https://a.test/", "River gauges for sale"),
        Hit("https://b.test/", "River gauges calibration"),
    ]
    async with with_engines(Fixed("one", found)) as host:
        first, second = (await search(host, agent_context={"text": "calibrating sensors"}))[
            "results"
        ]
    assert first["url"] == "https://b.test/"
    assert first["evidence_score"]["components"]["context_cosine"] > 0
    assert first["relevance_score"] == first["evidence_score"]["final"] > second["relevance_score"]


async def test_a_hang_a_captcha_and_decoys_are_all_named(make_host, web):
    rows = "".join(
        f'<li class="b_algo"><h2><a href="https://{n}.test/">River Island</a></h2></li>'
        for n in "xyz"
    )
    web.add("/", "Home")
    web.add("/search", f'<ol id="b_results">{rows}</ol>')
    web.add("/html/", Answer('<form id="challenge-form"></form>', 202))

    async def healthy():
        while (await host.store.records.get("*", "engine", "bing") or {}).get("code") is None:  # noqa: ASYNC110
            await anyio.sleep(0.02)
        return hits(*(f"{n}.test" for n in "abcde"))

    engines = [Fixed("good", healthy, priority=10), Fixed("hung", anyio.sleep_forever)]
    settings = {"bing_url": web.origin, "duckduckgo_url": web.origin, "engine_timeout": 600}
    async with make_host(
        {"test": plugin(engines=engines)}, engines="good,hung,bing,duckduckgo", **settings
    ) as host:
        reply = await search(host)
    assert [row["url"] for row in reply["results"]] == [f"https://{n}.test/" for n in "abcde"]
    assert {w["engine"]: w["code"] for w in reply["engine_warnings"]} == {
        "hung": "slow",
        "bing": "decoy",
        "duckduckgo": "blocked",
    }
    assert "Chrome" in web.seen[0].headers["user-agent"]


async def test_a_breaker_outlives_the_process(with_engines):
    limited = Fixed("one", EngineError("rate_limited", "HTTP 429", retry_after=500))
    for _ in range(2):
        async with with_engines(limited, Fixed("two", hits("a.test"))) as host:
            reply = await search(host, force_refresh=True)
    assert len(limited.asked) == 1
    assert reply["engine_telemetry"][0]["outcome"] == "skipped"
    assert reply["engine_pool"] == {
        "healthy": 1,
        "total": 2,
        "degraded": True,
        "reasons": ["rate_limited"],
    }


async def test_a_backoff_is_kept(make_host, web):
    web.add("/2.3/search/advanced", Answer.json({"items": [], "backoff": 300}))
    async with make_host(engines="stackoverflow", stackoverflow_url=web.origin) as host:
        await search(host)
        assert "next turn" in (await failure(search(host, query="weirs"))).message


async def test_fallbacks_in_order_and_the_cache_last(make_host):
    direct = Fixed("direct", CAPTCHA, priority=20)
    first = Fixed("first", hits("a.test", "b.test", "c.test"), role="fallback", priority=10)
    second = Fixed("second", CAPTCHA, role="fallback", priority=30)
    async with make_host(engines="") as host:
        host.engines = {engine.name: engine for engine in (first, direct, second)}
        assert (await search(host))["fallback_signal"] == "Asked first: direct blocked, 0 results."
        assert second.asked == []
        assert (await failure(search(host, search_engines="direct"))).reason == "search_failed"
        first.outcome = CAPTCHA
        await host.store.archive.save(
            Scope(), Page("https://d.test/", "Weirs", "Weirs raise rivers.", time.time())
        )
        reply = await search(host, query="weirs", include_content=True)
    assert "stored pages" in reply["fallback_signal"]
    assert (reply["results"][0]["cached"], reply["evidence"][0]["excerpt"]) == (
        True,
        "Weirs raise rivers.",
    )


@pytest.mark.parametrize("offline", [{"search_depth": "ultra-fast"}, {"mode": "cache"}])
async def test_offline_searches_never_go_out(host, web, offline):
    await host.call("fetch", {"url": publish_manual(web)})
    reply = await host.call("search", {"query": "partial index"} | offline)
    assert PARTIAL in reply["evidence"][0]["excerpt"]
    assert len(web.seen) == 1


async def test_the_simple_tools(host, web):
    url = publish_manual(web)
    found = await host.call("web_search", {"query": "partial predicate"})
    assert found == {
        "results": [{"title": "Partial indexes", "url": url, "snippet": "Partial indexes"}]
    }
    long = web.add("/long", Answer("é" * 60_000, content_type="text/plain; charset=utf-8"))
    page = await host.call("url_fetch", {"url": long}, default_budget=False)
    assert (page["content"], page["truncated"]) == ("é" * 50_000, True)
    assert not host.tool("web_search").listed


def test_doctor_tells_engines_apart(env, web, tmp_path):
    web.add("/python", article("Python", "Python is a language."))
    web.add("/html/", Answer("Wait", 202))
    web.add("/api/v1/search", "<p>A new design</p>")
    env |= {
        "OUTRIDER_ENGINES": "searxng,duckduckgo,mdn",
        "OUTRIDER_DUCKDUCKGO_URL": web.origin,
        "OUTRIDER_MDN_URL": web.origin,
    }
    done = run(env, "doctor", "--engines", "--save", tmp_path / "saved")
    assert [line[:15].strip() for line in done.stdout.splitlines()] == [
        "blocked",
        "changed layout",
        "working",
    ]
    assert (done.returncode, (tmp_path / "saved" / "mdn.txt").read_text()) == (
        1,
        "<p>A new design</p>",
    )
