"""`fetch` with selectors, other formats and a schema."""

import pytest

from outrider import Caller
from outrider.testing import Answer, article
from support import failure

pytestmark = pytest.mark.anyio

PAGE = article("Kettles", "Copper heats quickly, and needs a polish every week or so.")


def fetch(host, **arguments):
    return host.call("fetch", arguments, caller=Caller.user())


async def test_a_lean_reply_has_the_formats_that_were_asked_for(host, web):
    url = web.add("/", PAGE)
    await fetch(host, url=url)
    reply = await fetch(host, url=url, formats=["raw_html", "links"], detail="lean")
    assert (reply["raw_html"], reply["links"]) == (PAGE, [url])


async def test_each_of_several_pages_has_its_html(host, web):
    urls = [web.add(path, PAGE) for path in ("/a", "/b")]
    reply = await fetch(host, urls=urls, formats=["html"], selector="h1")
    assert [row["html"] for row in reply["pages"]] == ["<h1>Kettles</h1>"] * 2


async def test_a_document_has_data_but_no_html(host, web):
    url = web.add("/teas", Answer("tea,price\nSencha,7\n", content_type="text/csv"))
    schema = {"teas": [{"tea": "string", "price": "number"}]}
    reply = await fetch(host, url=url, formats=["html"], schema=schema)
    assert reply["data"] == {"teas": [{"tea": "Sencha", "price": 7}]}
    assert "html" not in reply
    assert "not an HTML page" in reply["warning"]
    assert web.hits("/teas") == 1


async def test_nested_and_outermost_exclusions_are_harmless(host, web):
    reply = await fetch(host, url=web.add("/", PAGE), scope="page", exclude="html, head, nav, a")
    assert "Copper" in reply["markdown"]
    assert "Home" not in reply["markdown"]


@pytest.mark.parametrize(
    "arguments",
    [{"exclude": "p["}, {"mode": "cache", "formats": ["html"]}, {"mode": "cache", "max_age": 5}],
)
async def test_bad_arguments_are_refused(host, web, arguments):
    error = await failure(fetch(host, url=web.add("/", PAGE), **arguments))
    assert error.reason == "invalid_input"
