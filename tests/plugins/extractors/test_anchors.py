import json

import pytest

from outrider.testing import Answer
from outrider_tool_cache.page_file import read_pages, write_pages

pytestmark = pytest.mark.anyio

PAGE = '<h1>Gauges</h1><p>They measure rivers.</p><h2 id="flow">Flow</h2><p>In litres.</p>'


async def test_anchors_survive_revalidation_export_and_import(host, web, tmp_path):
    def site(seen):
        if seen.headers.get("if-none-match"):
            return Answer(status=304)
        headers = {"content-type": "text/html", "etag": '"1"', "cache-control": "max-age=0"}
        return Answer(PAGE, headers=headers)

    url = web.add("/page", site)
    await host.call("fetch", {"url": url})
    reply = await host.call("fetch", {"url": url})
    assert (reply["cached"], web.hits("/page")) == (True, 2)

    path = tmp_path / "pages.jsonl"
    with path.open("wb") as file:
        await write_pages(host, file, tmp_path)
    row = json.loads(path.read_text())
    row["anchors"] |= {"beyond": 10**6, "text": "7"}
    path.write_text(json.dumps(row))
    [version] = read_pages(path)
    assert version.page.details.anchors == {"flow": reply["markdown"].index("## Flow")}
