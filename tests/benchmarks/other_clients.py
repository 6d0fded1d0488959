"""Other people's clients against a server: `uv run --with wigolo tests/benchmarks/other_clients.py`.

It runs wigolo's Python client, and the docs' TypeScript and LangChain examples. It needs npm.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import wigolo
from harness import environment, server

from outrider.testing import Web
from support import PARTIAL, ROOT, publish_manual, searxng

EXAMPLES = ROOT / "docs" / "examples"


def drive_wigolo(address, url):
    calls = {
        "search": ({"query": "partial index"}, "results"),
        "fetch": ({"url": url}, "markdown"),
        "crawl": ({"url": url, "max_pages": 2}, "pages"),
        "cache": ({"query": "predicate"}, "results"),
        "extract": ({"url": url}, "data"),
        "find_similar": ({"concept": "index rows"}, "results"),
        "research": ({"question": "What does a partial index cover?"}, "report"),
        "agent": ({"prompt": "What does a partial index cover?"}, "result"),
        "diff": ({"old": {"markdown": "a"}, "new": {"url": url}}, "changed"),
        "watch": ({"action": "create", "url": url, "interval_seconds": 60}, "jobs"),
    }
    client = wigolo.Client(base_url=address, token="key")
    for tool, (arguments, field) in calls.items():
        assert getattr(client, tool)(**arguments)[field], tool
    assert client.health()["status"] == "healthy"
    for caller, reason in (
        (client, "http_404"),
        (wigolo.Client(base_url=address, token="x"), "unauthorized"),
    ):
        try:
            caller.fetch(url=f"{url}/none")
        except wigolo.WigoloAPIError as error:
            assert error.error_reason == reason
        else:
            raise AssertionError(reason)
    print(f"wigolo's client: {len(calls)} tools, and errors")


with Web() as web, server(web, API_TOKEN="key") as client, tempfile.TemporaryDirectory() as folder:
    web.add("/search", searxng(web))
    address = str(client.base_url).rstrip("/")
    drive_wigolo(address, publish_manual(web))
    env = environment(web, f"{folder}/data", API_TOKEN="key")
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    shutil.copy(EXAMPLES / "client.ts", folder)
    subprocess.run(
        ["npm", "install", "--silent", "@modelcontextprotocol/sdk", "tsx"], cwd=folder, check=True
    )
    for name, command in {
        "TypeScript on stdio": ["npx", "tsx", "client.ts"],
        "TypeScript on HTTP": ["npx", "tsx", "client.ts", f"{address}/mcp"],
        "LangChain": ["uv", "run", "-q", EXAMPLES / "with_langchain.py", f"{address}/mcp"],
    }.items():
        assert PARTIAL in subprocess.check_output(command, cwd=folder, env=env, text=True), name
        print(f"{name}: found the quote")
