import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider import Scope, count_tokens, fit
from outrider.testing import Answer, Web, article
from outrider_tool_fetch.budget import cuts
from support import failure

pytestmark = pytest.mark.anyio
GUIDE = (
    "# Guide\n\nAbout gauges.\n\n## 1. Installing the client\n\nRun the installer.\n\n"
    "### On Linux\n\n```sh\n# Usage\napt install\n```\n\n## Usage\n\nThe default port is 8125.\n\n"
    + "".join(f"## Part {n}\n\n{f'Sentence {n} about rivers 水位. ' * 30}\n\n" for n in range(30))
    + "## Usage\n\nLast words."
)


def markdown(text, **headers):
    return Answer(text, 200, "text/markdown", {k.replace("_", "-"): v for k, v in headers.items()})


@pytest.fixture
def fetch(host, web):
    web.add("/page", markdown(GUIDE))
    return lambda **arguments: host.call("fetch", {"url": f"{web.origin}/page"} | arguments)


async def test_a_cut_reply_continues_the_same_snapshot(fetch, web):
    reply = first = await fetch(max_tokens_out=900)
    text = reply["markdown"]
    web.add("/page", markdown("Changed."))
    await fetch(force_refresh=True)
    while "next_offset" in reply:
        reply = await fetch(
            offset=reply["next_offset"], content_hash=first["content_hash"], max_tokens_out=900
        )
        assert count_tokens(reply) <= 900
        text += reply["markdown"]
    assert text == GUIDE
    assert first["truncated"]
    assert all(GUIDE[entry["offset"]] == "#" for entry in first["outline"])


@given(st.text(min_size=1, max_size=3000), st.integers(100, 600), st.integers(0, 50))
def test_any_cut_makes_progress_and_loses_nothing(text, budget, start):
    span = {"start": start, "end": start + len(text)}
    reply = {"url": "u" * 90, "markdown": text, "content_hash": "ab12" * 16, "source_span": span}
    fitted = fit(reply, budget, cuts({"max_tokens_out": budget}))
    assert count_tokens(fitted) <= budget
    assert fitted["markdown"] == text[: fitted.get("next_offset", span["end"]) - start] != ""


async def test_limits_in_characters(fetch):
    soft = await fetch(max_content_chars=120)
    assert soft["markdown"] == GUIDE[: soft["next_offset"]] + "[... content truncated]"
    assert len(soft["markdown"]) <= 120
    assert (await fetch(max_chars=9))["markdown"] == GUIDE[:9]


@pytest.mark.parametrize("asked", ["installing the client", "## Install", "Instaling the clent"])
async def test_sections_match_forgivingly(fetch, asked):
    text = (await fetch(section=asked))["markdown"]
    assert text.startswith("## 1. Installing")
    assert text.endswith("apt install\n```")


async def test_a_later_or_missing_section(fetch):
    assert (await fetch(section="usage", section_index=1))["markdown"] == "## Usage\n\nLast words."
    missed = await fetch(section="Part 99")
    assert (missed["markdown"], missed["metadata"]["section_matched"]) == ("", False)
    assert "On Linux" in [entry["heading"] for entry in missed["outline"]]


@pytest.mark.parametrize("budget", [250, 600, 8000])
async def test_focus_keeps_the_best_passages_in_page_order(fetch, budget):
    reply = await fetch(focus="default port for gauges and rivers", max_tokens_out=budget)
    spans = [tuple(passage["source_span"].values()) for passage in reply["passages"]]
    assert "8125" in reply["markdown"]
    assert spans == sorted(spans)
    assert reply["markdown"].split("\n\n[…]\n\n") == [GUIDE[a:b] for a, b in spans]
    assert count_tokens(reply) <= budget


async def test_revalidation_change_and_outage(fetch, web):
    def site(seen):
        unchanged = seen.headers.get("if-none-match") == '"1"'
        return (
            Answer(status=304)
            if unchanged
            else markdown("One.", etag='"1"', cache_control="max-age=0")
        )

    web.add("/page", site)
    first, second = await fetch(), await fetch()
    assert (first["cached"], second["cached"], second["changed"], web.hits("/page")) == (
        False,
        True,
        False,
        2,
    )
    web.add("/page", markdown("Two.", expires="0"))
    changed = await fetch()
    assert (changed["changed"], changed["previous_hash"]) == (True, first["content_hash"])
    for outage in (Answer("Down", 503), "<title>Just a moment...</title>"):
        web.add("/page", outage)
        stale = await fetch(render_js="never")
        assert (stale["markdown"], stale["stale"]) == ("Two.", True)
    web.add("/page", Answer("Gone", 404))
    assert (await failure(fetch())).reason == "http_404"


async def test_no_store_never_reaches_the_disk_but_can_be_continued(fetch, web, host):
    web.add("/page", markdown(GUIDE, cache_control="no-store"))
    first = await fetch(max_chars=10)
    assert (await fetch(offset=10, max_chars=5))["markdown"] == GUIDE[10:15]
    await fetch()
    assert (first["stored"], web.hits("/page")) == (False, 2)
    assert (await host.store.archive.stats(Scope())).snapshots == 0


async def test_concurrent_fetches_make_one_request(fetch, web):
    async with anyio.create_task_group() as group:
        for _ in range(8):
            group.start_soon(fetch)
    assert web.hits("/page") == 1


async def test_cache_mode_never_goes_out(fetch, web):
    assert (await failure(fetch(mode="cache"))).reason == "cache_miss"
    assert web.seen == []


async def test_a_private_page_answers_only_its_credentials(fetch, web, host):
    web.add(
        "/page",
        lambda seen: markdown("Payroll." if "authorization" in seen.headers else "Sign in."),
    )
    private = await fetch(headers={"Authorization": "Bearer k"})
    typed = await fetch(url=f"{web.origin}/page".replace("//", "//ann:hunter2@"))
    assert (private["markdown"], typed["markdown"]) == ("Payroll.", "Payroll.")
    assert "hunter2" not in str(typed)
    assert (await fetch())["markdown"] == "Sign in."
    assert (await failure(fetch(content_hash=private["content_hash"]))).reason == "cache_miss"
    assert (await host.call("cache", {"query": "payroll"}))["results"] == []
    assert (await failure(fetch(headers={"A": "b\r\nHost: c"}))).reason == "invalid_input"


async def test_a_meta_refresh_is_followed_without_the_callers_headers(fetch, web):
    with Web() as other:
        target = other.add("/new", article("New", "The page has moved here."))
        web.add("/page", f'<meta content="0; URL=\'{target}\'" http-equiv="Refresh">Moved')
        assert (await fetch(headers={"X-Key": "k"}))["url"] == target
    assert "x-key" not in other.seen[0].headers


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ('<meta charset="shift_jis"><p>水位①</p>'.encode("cp932"), "text/html", "水位①"),
        ("<p>45 € l’été</p>".encode("cp1252"), "text/html; charset=ISO-8859-1", "45 € l’été"),
        ("<p>Größe</p>".encode("utf-16"), "text/html; charset=utf-8", "Größe"),
        (b'{"a": "<b>"}', "application/json", '{"a": "<b>"}'),
        (
            b"<note><title>News</title></note>",
            "application/xml",
            "<note><title>News</title></note>",
        ),
        (b"<html><p>Unlabelled</p>", "", "Unlabelled"),
    ],
)
async def test_what_was_served_decides(fetch, web, body, content_type, text):
    web.add("/page", Answer(body, 200, content_type))
    assert (await fetch())["markdown"] == text


async def test_what_cannot_be_read_is_named(fetch, web):
    for answer, reason in [
        (Answer(b"\x89PNG\0", 200, "image/png"), "unsupported_content"),
        ("", "empty_page"),
    ]:
        web.add("/page", answer)
        assert (await failure(fetch())).reason == reason


async def test_scope_page_is_kept_apart_from_the_main_content(fetch, web):
    web.add("/page", article("Weirs", "A weir raises the level of the river above it."))
    assert "Home" in (await fetch(scope="page"))["markdown"]
    assert "Home" not in (await fetch())["markdown"]
