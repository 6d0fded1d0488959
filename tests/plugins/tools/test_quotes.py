"""Which passages search, cache and find_similar quote, and what their lean replies hold."""

from pathlib import Path

import pytest

from outrider import Hit, count_tokens
from outrider.testing import article
from support import Fixed

pytestmark = pytest.mark.anyio
POSTGRES = Path("/usr/share/doc/postgresql-doc-15/html")
PYTHON = Path("/usr/share/doc/python3.11/html")
PUMPS = "how many litres does a pump move"
UNRELATED = "how do I scale a kubernetes deployment with a helm chart"
LEAN = {"detail": "lean"}


def engine_of(web, root, *names):
    if not root.is_dir():
        pytest.skip(f"{root.parent.name} is not installed")
    urls = [web.add(f"/manual/{name}", (root / name).read_text()) for name in names]
    return Fixed("manual", [Hit(url, name) for url, name in zip(urls, names, strict=True)])


@pytest.fixture
def pumps(web):
    """A page with forty passages, each of which answers `PUMPS` and holds a link."""
    body = "".join(
        f"<h2>Pump {n}</h2><p>Pump {n} moves {n + 100} litres a second, as its "
        f"<a href='/sheets/{n}'>data sheet</a> says. {'It runs by day and by night. ' * 9}</p>"
        for n in range(40)
    )
    url = web.add("/pumps", f"<title>Pumps</title><main><h1>Pumps</h1>{body}</main>")
    return Fixed("one", [Hit(url, "Pumps", "All about pumps.")])


async def test_a_default_is_quoted_from_its_own_setting(with_engines, models, web):
    engine = engine_of(web, POSTGRES, "runtime-config-connection.html", "kernel-resources.html")
    question = "What is the default value of max_connections in PostgreSQL?"
    async with with_engines(engine, **models) as host:
        reply = await host.call("search", {"query": question, "format": "answer"})
    first = reply["answer"].partition("[2]")[0]
    assert "100 connections" in first
    assert "three connections" not in reply["answer"]
    assert reply["evidence"][0]["section_heading"].endswith("> max_connections (integer)")


async def test_a_definition_comes_before_a_bibliography(with_engines, models, web):
    engine = engine_of(web, POSTGRES, "biblio.html", "indexes.html", "indexes-partial.html")
    async with with_engines(engine, **models) as host:
        reply = await host.call("search", {"query": "postgres partial index"})
    assert "is an index built over a subset of a table" in reply["evidence"][0]["excerpt"]


async def test_an_answer_has_the_commands(with_engines, models, web):
    engine = engine_of(web, PYTHON, "library/venv.html", "tutorial/venv.html")
    question = "How do I create a virtual environment in Python and activate it?"
    async with with_engines(engine, **models) as host:
        reply = await host.call("search", {"query": question, "format": "answer"})
    assert "-m venv" in reply["answer"]
    assert "bin/activate" in reply["answer"]


@pytest.mark.parametrize("with_models", [False, True])
async def test_each_tool_says_when_nothing_answers(with_engines, models, web, with_models):
    engine = engine_of(web, POSTGRES, "datatype-numeric.html", "high-availability.html")
    calls = [
        ("search", {"query": UNRELATED}, "evidence"),
        ("cache", {"query": UNRELATED}, "results"),
        ("find_similar", {"concept": UNRELATED, "include_web": False}, "evidence"),
    ]
    async with with_engines(engine, **(models if with_models else {})) as host:
        for tool, arguments, field in calls:
            reply = await host.call(tool, arguments | LEAN)
            assert "warning" in reply, tool
            assert len(reply[field]) <= 2, tool
        answer = await host.call("search", {"query": UNRELATED, "format": "answer"})
    assert answer["synthesis_status"] == "no_answer"
    assert all(item["score"] < 0.5 for item in answer["evidence"])


async def test_an_unrelated_passage_scores_low_in_any_language(with_engines, web):
    url = web.add("/brot", article("Brot", "Der Teig ruht eine Nacht, und dann ist er reif."))
    async with with_engines(Fixed("one", [Hit(url, "Brot")])) as host:
        reply = await host.call("search", {"query": "Wie hoch ist der Pegel des Rheins bei Köln?"})
    assert reply["evidence"][0]["score"] < 0.5
    assert "Nothing" in reply["warning"]


async def test_the_named_products_page_comes_first(with_engines, web):
    other = article("Copying - Heron manual", "To load a csv file, load the csv file with `read`.")
    named = article("Copying - Otter manual", "To load a csv file, run `copy` on the server.")
    hits = [Hit(web.add("/a", other), "Copying"), Hit(web.add("/b", named), "Copying")]
    async with with_engines(Fixed("one", hits)) as host:
        reply = await host.call("search", {"query": "otter load a csv file"})
    assert reply["evidence"][0]["url"].endswith("/b")


async def test_struck_out_text_comes_last(with_engines, web):
    old = "<h2>Fees</h2><p><del>The entry fee is 5 crowns, and that fee is paid on entry.</del></p>"
    new = "<h2>Visits</h2><p>The entry fee is 8 crowns for anyone who comes to see the weir.</p>"
    url = web.add("/fees", f"<title>Weir</title><main><h1>Weir</h1>{old}{new}</main>")
    async with with_engines(Fixed("one", [Hit(url, "Weir")])) as host:
        reply = await host.call("search", {"query": "entry fee"})
    assert "8 crowns" in reply["evidence"][0]["excerpt"]


@pytest.mark.parametrize(("tool", "field"), [("search", "evidence"), ("cache", "results")])
async def test_a_lean_quote_is_short_and_can_be_reopened(with_engines, pumps, tool, field):
    async with with_engines(pumps) as host:
        await host.call("fetch", {"url": pumps.outcome[0].url})
        reply = await host.call(tool, {"query": PUMPS} | LEAN)
        best = reply[field][0]
        reopened = await host.call("fetch", {"citation_id": best["citation_id"]})
    assert set(reply) <= {"evidence", "results"}
    assert set(best) == {"url", "section_heading", "excerpt", "citation_id"}
    assert "Pump" in best["section_heading"]
    assert "as its data sheet says" in best["excerpt"]
    assert reopened["markdown"].startswith(best["excerpt"][:30])


@pytest.mark.parametrize("detail", ["lean", "full"])
async def test_a_larger_budget_buys_more_quotes(with_engines, pumps, detail):
    counts = []
    async with with_engines(pumps) as host:
        for budget in (700, 1400, 5000):
            arguments = {"query": PUMPS, "detail": detail, "max_tokens_out": budget}
            reply = await host.call("search", arguments)
            assert count_tokens(reply) <= budget
            counts.append(len(reply["evidence"]))
    assert counts == sorted(set(counts))


async def test_full_markdown_is_shortened_and_says_so(with_engines, pumps):
    async with with_engines(pumps) as host:
        arguments = {"query": PUMPS, "include_full_markdown": True, "max_tokens_out": 1000}
        [row] = (await host.call("search", arguments))["results"]
    assert row["markdown_content"].startswith("# Pumps")
    assert row["content_truncated"]


async def test_a_lean_answer_gives_each_quote_once(with_engines, pumps):
    async with with_engines(pumps) as host:
        reply = await host.call("search", {"query": PUMPS, "format": "answer"} | LEAN)
    assert reply["evidence"] == []
    assert all(f"[{each['index']}]" in reply["answer"] for each in reply["citations"])


async def test_an_operator_finds_its_entry_among_stored_pages(host, web):
    entries = "<dt><code>-&gt;</code></dt><dd>Gives a field as JSON.</dd>"
    entries += "<dt><code>-&gt;&gt;</code></dt><dd>Gives a field as text.</dd>"
    url = web.add("/json", f"<title>JSON</title><main><h1>JSON</h1><dl>{entries}</dl></main>")
    await host.call("fetch", {"url": url})
    [row] = (await host.call("cache", {"query": "->>"}))["results"]
    assert row["excerpt"].endswith("as text.")
    assert row["section_heading"] == "JSON > ->>"


async def test_an_engines_favourite_is_read_whatever_its_snippet(with_engines, web):
    plain = web.add("/ch9", article("Chapter 9", "To change the time zone, run `tzselect`."))
    echo = web.add("/echo", article("Zones", "A zone is a part of a map."))
    hits = [Hit(plain, "Chapter 9"), Hit(echo, "Change the time zone", "Change the time zone")]
    async with with_engines(Fixed("one", hits)) as host:
        reply = await host.call("search", {"query": "change the time zone", "max_results": 1})
    assert [row["url"] for row in reply["results"]] == [plain]
    assert "tzselect" in reply["evidence"][0]["excerpt"]


async def test_another_products_page_does_not_answer(with_engines, web):
    other = article("Queues - Heron manual", "To flush the mail queue, run `flush`.")
    named = article("Colours - Otter manual", "The window can be green or blue.")
    hits = [Hit(web.add("/a", other), "Queues"), Hit(web.add("/b", named), "Colours")]
    async with with_engines(Fixed("one", hits)) as host:
        reply = await host.call("search", {"query": "otter flush the mail queue"})
    assert "Nothing" in reply["warning"]
