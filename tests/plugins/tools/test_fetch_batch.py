"""`fetch` with `urls`."""

import pytest

from outrider import count_tokens
from outrider.testing import Answer, article
from support import failure, run

pytestmark = pytest.mark.anyio
LONG = [f"Paragraph {n} tells of the lock, the weir and the towpath." for n in range(300)]


async def test_each_address_has_its_own_row_and_error(host, web):
    good = web.add("/a", article("Weirs", "A weir raises the river."))
    gone = web.add("/gone", Answer("", 404))
    secret = gone.replace("//", "//me:hush@")
    reply = await host.call("fetch", {"urls": [secret, good, "not an address", good]})
    first, second, third = reply["pages"]
    assert (first["url"], first["error_reason"]) == (gone, "http_404")
    assert "A weir raises" in second["markdown"]
    assert third["error_reason"] == "invalid_url"


@pytest.mark.parametrize("detail", ["lean", "full"])
@pytest.mark.parametrize("budget", [100, 300, 1500, 4000])
async def test_the_pages_share_the_budget(host, web, detail, budget):
    urls = [web.add(f"/{n}", article(f"Long {n}", *LONG)) for n in range(2)]
    urls.append(web.add("/short", article("Short", "A weir raises the river.")))
    reply = await host.call("fetch", {"urls": urls, "max_tokens_out": budget, "detail": detail})
    assert count_tokens(reply) <= budget
    assert [row["url"] for row in reply["pages"]] == urls
    assert reply["truncated"]
    if budget > 1000:
        one, two, short = reply["pages"]
        assert count_tokens(reply) > 0.85 * budget
        assert "truncated" not in short
        assert 0.7 < len(one["markdown"]) / len(two["markdown"]) < 1.4
        place = {"offset": one["next_offset"], "content_hash": one["content_hash"]}
        rest = await host.call("fetch", {"url": urls[0]} | place)
        whole = await host.call("fetch", {"url": urls[0]})
        assert one["markdown"] + rest["markdown"] == whole["markdown"]


async def test_one_focus_is_put_to_every_page(host, web):
    urls = [
        web.add("/a", article("Marlow", *LONG[:40], "The spillway width is forty metres.")),
        web.add("/b", article("Cooking", "Boil the potatoes in salted water.")),
        web.add("/c", article("Henley", "The spillway width is ten metres.", *LONG[:40])),
    ]
    arguments = {"urls": urls, "focus": "spillway width", "detail": "lean"}
    marlow, cooking, henley = (await host.call("fetch", arguments))["pages"]
    assert "forty metres" in marlow["evidence"][0]["excerpt"]
    assert "ten metres" in henley["evidence"][0]["excerpt"]
    assert (cooking["answered"], "evidence" in cooking) == (False, False)


async def test_one_sites_credentials_go_to_no_other(host, web):
    urls = [web.add("/a", article("A", "Text.")), web.origin.replace("127.0.0.1", "localhost")]
    error = await failure(host.call("fetch", {"urls": urls, "headers": {"X-Key": "hush"}}))
    assert "several sites" in error.message
    assert not web.seen


def test_the_command_line_prints_each_page(env, web):
    good, gone = web.add("/a", article("Weirs", "Text.")), web.add("/gone", Answer("", 404))
    printed = run(env, "fetch", "--urls", good, "--urls", gone).stdout
    assert printed.startswith(f"==> {good}\n# Weirs\n\nText.\n\n==> {gone}\nerror: ")
