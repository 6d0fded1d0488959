"""What an MCP server that has served nothing uses, and how long a diff of 50,000 lines takes."""

import json
import subprocess
import tempfile
import time

import psutil
from harness import environment, memory_mb, server, timed

from outrider.testing import Web
from support import PROGRAM

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "idle", "version": "1"},
}
MESSAGES = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]

with Web() as web, tempfile.TemporaryDirectory() as folder:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([*PROGRAM, "mcp"], env=environment(web, folder), text=True, **pipes) as mcp:
        for message in MESSAGES:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=mcp.stdin, flush=True)
        time.sleep(5)
        before = sum(mcp.cpu_times()[:2])
        time.sleep(60)
        print(
            f"idle_mb={memory_mb(mcp.pid):.0f} cpu_seconds_a_minute={sum(mcp.cpu_times()[:2]) - before:.2f}"
        )
    with server(web) as client:
        old = [f"This is line {n} of the text.\n" for n in range(50_000)]
        new = [f"Edit {n}.\n" if n % 2500 == 9 else line for n, line in enumerate(old)]
        sides = {"old": {"markdown": "".join(old)}, "new": {"markdown": "".join(new)}}
        seconds, reply = timed(client.post, "/v1/diff", json=sides)
        print(f"diff_seconds={seconds:.2f}", reply.json()["summary"])
