"""Reaching one part of a page: by term, path, anchor, citation or question; and lean replies."""

import re

import pytest

from outrider import Call, count_tokens
from outrider.testing import Answer
from outrider_lib_core.evidence import citation_id, without_targets
from support import failure

pytestmark = pytest.mark.anyio
FILLER = "It is shared by all the [workers](https://a.test/workers) that run at one time. " * 14
ROWS = "".join(f"| gauge{n} | a gauge on the river, number {n} |\n" for n in range(60))
MANUAL = f"""# Pumps

## 1. Memory

`maintenance_work_mem` (`integer`)
: Memory for upkeep. The default is 64MB.

`work_mem` (`integer`)
: Memory for a sort. {FILLER}

  {FILLER}The default is 4MB.

`hash_multiplier` (`float`)
: Multiplies work_mem. The default value is 2.0, times the default work_mem.

## Commands

-c \\<commit>
: Edit it.

-C \\<commit>
--reuse=\\<commit>
: Keep it.

--soft-limit
: Warn.

--soft
: Touch nothing.

pump.check_output(*args*, *timeout=None*)
: Run it.

### Options

Of commands.

## Files

### Options

Of files.

| Name | Meaning |
| --- | --- |
{ROWS}
The end."""


def markdown(text):
    return Answer(text, 200, "text/markdown")


@pytest.fixture
def url(web):
    return web.add("/manual", markdown(MANUAL))


@pytest.fixture
def fetch(host, url):
    return lambda anchor="", **arguments: host.call("fetch", {"url": url + anchor} | arguments)


@pytest.mark.parametrize(
    ("section", "opening", "ending"),
    [
        ("work_mem", "`work_mem`", "4MB."),
        ("`work_mem`", "`work_mem`", "4MB."),
        ("--soft", "--soft\n", "Touch nothing."),
        ("-C", "-C", "Keep it."),
        ("-c", "-c", "Edit it."),
        ("--reuse", "-C", "Keep it."),
        ("pump.check_output", "pump.", "Run it."),
        ("check_output()", "pump.", "Run it."),
        ("Pumps > 1. Memory > work_mem (integer)", "`work_mem`", "4MB."),
        ("memory > work_mem", "`work_mem`", "4MB."),
        ("Files > Options", "### Options\n\nOf files", "The end."),
    ],
)
async def test_section_reaches_a_term_or_a_path(fetch, section, opening, ending):
    text = (await fetch(section=section))["markdown"]
    assert (text[: len(opening)], text[-len(ending) :]) == (opening, ending)


@pytest.mark.parametrize("section", ["Files > work_mem", "work_men", "--hard"])
async def test_section_never_gives_another_entry(fetch, section):
    assert (await fetch(section=section))["metadata"]["section_matched"] is False


async def test_an_anchor_reaches_its_entry(host, web):
    entries = "".join(
        f'<dt id="k{n}">size_{n}</dt><dd><p>Sets size {n}. {"More words. " * 20}</p></dd>'
        for n in range(3)
    )
    url = web.add("/a", f"<title>Sizes</title><main><h1>Sizes</h1><dl>{entries}</dl></main>")
    entry = await host.call("fetch", {"url": f"{url}#k1"})
    assert re.findall(r"Sets size \d", entry["markdown"]) == ["Sets size 1"]
    assert entry["section_heading"] == "Sizes > size_1"


async def test_an_anchor_is_matched_with_titles_or_said_to_be_missing(fetch):
    assert (await fetch("#memory"))["markdown"].endswith("default work_mem.")
    assert (await fetch("#GUC-WORK-MEM"))["markdown"].endswith("4MB.")
    missed, quoted = await fetch("#nowhere"), await fetch("#:~:text=Run%20it")
    assert (missed["markdown"], "#nowhere" in missed["warning"]) == (MANUAL, True)
    assert (quoted["markdown"], "warning" in quoted) == (MANUAL, False)
    later = MANUAL.index("## Files")
    assert (await fetch("#memory", offset=later))["markdown"] == MANUAL[later:]
    assert "Touch nothing" in (await fetch("#memory", focus="--soft"))["markdown"]


@pytest.mark.parametrize("detail", ["lean", "full"])
@pytest.mark.parametrize("budget", [450, 8000])
async def test_focus_on_a_named_entry_gives_its_own_default(fetch, detail, budget):
    reply = await fetch(focus="default work_mem", detail=detail, max_tokens_out=budget)
    assert "4MB" in reply["markdown"]
    assert "2.0" not in reply["markdown"]
    assert count_tokens(reply) <= budget


@pytest.mark.parametrize("budget", [100, 150, 300, 700])
async def test_a_lean_focus_fits_and_each_id_reopens_what_follows_it(host, fetch, budget):
    reply = await fetch(focus="memory shared by workers", detail="lean", max_tokens_out=budget)
    assert count_tokens(reply) <= budget
    assert reply.keys() <= {"url", "title", "markdown", "truncated", "cut"}
    assert reply["markdown"].startswith("## ")
    cited = re.findall(r"\[(\w{13,})\]\n", reply["markdown"])
    assert cited
    for name in cited:
        quote = (await host.call("fetch", {"citation_id": name}))["markdown"]
        assert f"[{name}]\n{without_targets(quote)}" in reply["markdown"]


async def test_a_row_comes_under_its_path_and_header(fetch):
    text = (await fetch(focus="gauge57", detail="lean"))["markdown"]
    assert re.match(r"## (Pumps > )?Files > Options \[\w+\]\n\| Name \| Meaning \|\n\| gauge", text)


async def test_focus_says_when_nothing_answers(fetch):
    reply = await fetch(focus="kubernetes ingress", detail="lean")
    assert (reply["answered"], "Nothing on this page" in reply["warning"]) == (False, True)
    assert count_tokens(reply) < 100


async def test_a_citation_reopens_after_the_page_has_changed(host, web, fetch, url):
    start = MANUAL.index("Touch nothing.")
    cited = {"citation_id": citation_id((await fetch())["content_hash"], start, start + 14)}
    web.add("/manual", markdown("Rewritten."))
    await fetch(force_refresh=True)
    for arguments in ({}, {"detail": "lean"}, {"detail": "lean", "max_tokens_out": 170}):
        reply = await host.call("fetch", cited | arguments)
        assert (reply["url"], reply["markdown"], reply["stale"]) == (url, "Touch nothing.", True)
        assert reply["section_heading"] == "Pumps > Commands > --soft"
        assert reply["before"].endswith("--soft\n: ")
        assert reply["before"] + reply["markdown"] + reply["after"] in MANUAL
    assert web.hits("/manual") == 2


async def test_a_citation_opens_only_the_callers_own_snapshots(host, fetch):
    public = await fetch()
    cited = {"citation_id": citation_id(public["content_hash"], 0, 7)}
    error = await failure(Call(host, owner="another").tool("fetch", **cited))
    assert error.reason == "cache_miss"


async def test_a_twelve_digit_id_finds_its_passage_far_down_a_page(host, web):
    text = "# Long\n\n" + "word " * 14_000 + "\n\nThe weir is high.\n\n## End\n\nDone."
    page = await host.call("fetch", {"url": web.add("/long", markdown(text))})
    old = f"{page['content_hash'][:8]}{text.index('The weir') % 0x10000:04x}"
    assert (await host.call("fetch", {"citation_id": old}))["markdown"] == "The weir is high."


async def test_bad_arguments_are_explained(host, fetch):
    beyond = citation_id((await fetch())["content_hash"], 10**6, 10**6 + 5)
    for arguments in ({}, {"citation_id": "xyz"}, {"citation_id": beyond}):
        assert (await failure(host.call("fetch", arguments))).reason == "invalid_input"
    assert "`focus`" in (await failure(fetch(citation_id=beyond, focus="x"))).message
    for name in ("query", "prompt"):
        assert (await failure(fetch(**{name: "x"}))).hint == "Did you mean 'focus'?"


@pytest.mark.parametrize("part", [{}, {"section": "Files"}, {"anchor": "#files"}])
async def test_a_lean_page_has_a_hash_only_to_be_continued(fetch, web, part):
    whole = await fetch(detail="lean", **part)
    assert whole.keys() <= {"url", "title", "markdown", "section_heading", "total_chars"}
    reply = first = await fetch(detail="lean", max_tokens_out=400, **part)
    web.add("/manual", markdown("Rewritten."))
    await fetch(force_refresh=True)
    text = reply["markdown"]
    while "next_offset" in reply:
        place = {"offset": reply["next_offset"], "content_hash": reply["content_hash"]}
        reply = await fetch(detail="lean", max_tokens_out=400, **place, **part)
        text += reply["markdown"]
    assert (text, first["truncated"]) == (whole["markdown"], True)


async def test_focus_takes_a_heading_or_an_operator_for_a_name(host, web):
    text = (
        "## DATABASES\n\n### TIME_ZONE\n\nDefault: None\n\n## TIME_ZONE\n\nDefault: Chicago\n\n"
        "## Operators\n\n`json` `->` `text`\n: Gives json.\n\n`json` `->>` `text`\n: Gives text."
    )
    asked = {"url": web.add("/settings", markdown(text)), "detail": "lean"}
    zones = (await host.call("fetch", asked | {"focus": "default TIME_ZONE"}))["markdown"]
    operator = (await host.call("fetch", asked | {"focus": "what does ->> do?"}))["markdown"]
    assert re.findall(r"Default: (\w+)", zones) == ["Chicago", "None"]
    assert re.findall(r"Gives (\w+)", operator) == ["text"]


async def test_the_name_of_the_page_is_not_looked_up(host, web):
    text = (
        "# pump_run\n\n## pump_run\n\nStarts a pump.\n\n## Options\n\n--jobs\n: Runs in parallel."
    )
    asked = {"url": web.add("/run", markdown(text)), "focus": "pump_run parallel"}
    assert "Runs in parallel" in (await host.call("fetch", asked))["markdown"]
