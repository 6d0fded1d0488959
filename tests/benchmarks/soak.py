"""32 clients on one server for two minutes, over REST and MCP: statuses, and memory over time."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import httpx
from harness import MANUALS, publish, server

from outrider.testing import Web

SECONDS = int(sys.argv[1]) if sys.argv[1:] else 120
WORDS = "index vacuum replication trigger cursor lock partition backup role view json array".split()
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "soak", "version": "1"},
}


def work(number, address, urls, end):
    pick, outcomes = random.Random(number), Counter()
    headers = {
        "X-Outrider-Channel": f"c{number % 8}",
        "Accept": "application/json, text/event-stream",
    }
    with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:

        def rpc(method, params):
            return client.post(
                "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            )

        if by_mcp := number % 4 == 0:
            client.headers["Mcp-Session-Id"] = rpc("initialize", HELLO).headers["Mcp-Session-Id"]
            client.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"})
        while time.monotonic() < end:
            url, query = pick.choice(urls), " ".join(pick.sample(WORDS, 2))
            tool, arguments = pick.choice(
                [("fetch", {"url": url})] * 4
                + [
                    ("search", {"query": query}),
                    ("web_search", {"query": query}),
                    ("url_fetch", {"url": url}),
                ]
                + [("cache", {"query": query}), ("extract", {"url": url, "mode": "structured"})]
                + [("diff", {"old": {"markdown": query}, "new": {"url": url}})]
            )
            if by_mcp:
                text = rpc("tools/call", {"name": tool, "arguments": arguments}).text
                status = (
                    200
                    if '"isError":false' in text
                    else 429
                    if "too_many_requests" in text
                    else text[:300]
                )
            else:
                reply = client.post(f"/v1/{tool}", json=arguments)
                status = reply.status_code if reply.status_code in (200, 429) else reply.text[:300]
            outcomes[status] += 1
            time.sleep(0.5 * (status == 429))
    return outcomes


with Web() as web, server(web) as client, ThreadPoolExecutor(32) as pool:
    publish(web, MANUALS["postgres"])
    urls = [web.origin + path for path in web.routes if path.endswith(".html")]
    for number in range(8):
        client.post(
            "/channels", json={"id": f"c{number}", "web_tools_rate_limit": 5 * (number == 7)}
        )
    client.memory.clear()
    end = time.monotonic() + SECONDS
    print(
        dict(
            sum(
                pool.map(lambda number: work(number, client.base_url, urls, end), range(32)),
                Counter(),
            )
        )
    )
    size = len(client.memory) // 8
    print(
        "MB, by eighths:",
        *(round(fmean(client.memory[i * size : (i + 1) * size])) for i in range(8)),
    )
