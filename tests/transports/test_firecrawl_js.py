"""@mendable/firecrawl-js through its main calls."""

import json
import os

from firecrawl_site import ADMIN, DOCS, MANY, site_and_server
from node import node_project

from support import run

SCRIPT = """
import Firecrawl from "@mendable/firecrawl-js";

const [apiUrl, apiKey, origin, many] = process.argv.slice(2);
const client = new Firecrawl({ apiUrl, apiKey });
const urls = Array.from({ length: Number(many) }, (_, number) => `${origin}/many/${number}`);
const stranger = new Firecrawl({ apiUrl, apiKey: "wrong" });
console.log(JSON.stringify({
  scrape: await client.scrape(`${origin}/docs/weirs`, { formats: ["markdown", "links"] }),
  search: await client.search("weirs keeper", { limit: 1, scrapeOptions: { formats: ["markdown"] } }),
  map: await client.map(`${origin}/docs/`, { search: "locks" }),
  crawl: await client.crawl(`${origin}/docs/`, { pollInterval: 1 }),
  batch: await client.batchScrape(urls, { options: { formats: ["markdown"] }, pollInterval: 1 }),
  refusal: await stranger.map(origin).catch((error) => [error.name, error.status]),
}));
"""


def test_the_main_calls(tmp_path):
    (tmp_path / "node_modules").symlink_to(node_project() / "node_modules")
    (tmp_path / "main.mjs").write_text(SCRIPT)
    with site_and_server(tmp_path) as site:
        argv = (tmp_path / "main.mjs", site.url, ADMIN, site.origin, MANY)
        done = run({"PATH": os.environ["PATH"]}, *argv, program=["node"])
    assert done.returncode == 0, done.stderr
    got = json.loads(done.stdout)
    assert "tells of Weirs" in got["scrape"]["markdown"]
    assert "tells of Weirs" in got["search"]["web"][0]["markdown"]
    assert [link["url"] for link in got["map"]["links"]] == [f"{site.origin}/docs/locks"]
    crawled = {page["metadata"]["sourceURL"] for page in got["crawl"]["data"]}
    assert crawled == {site.origin + path for path in DOCS}
    assert (got["batch"]["status"], len(got["batch"]["data"])) == ("completed", MANY)
    assert got["refusal"] == ["FirecrawlSdkError", 401]
