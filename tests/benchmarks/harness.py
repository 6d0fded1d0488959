"""What the benchmarks share: a real server on an empty data folder, and its memory."""

import os
import re
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from outrider.testing import Answer
from support import serving

MANUALS = {
    "postgres": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python": Path("/usr/share/doc/python3.11/html"),
}


def environment(web, folder, **settings):
    usual = {
        "DATA_DIR": folder,
        "ALLOW_PRIVATE": web.origin,
        "ENGINES": "searxng",
        "SEARXNG_URL": web.origin,
        "CRAWL_DELAY_MS": 0,
    }
    return os.environ | {f"OUTRIDER_{k}": str(v) for k, v in (usual | settings).items()}


def memory_mb(pid):
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(p.memory_info().rss for p in [process, *process.children(True)]) / 2**20
    return 0


@contextmanager
def server(web, **settings):
    """Yield a client; its `memory` lists the server's megabytes, ten times a second."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(environment(web, folder, **settings)) as client,
    ):
        client.memory = []

        def track():
            while client.process.poll() is None:
                client.memory.append(memory_mb(client.process.pid))
                time.sleep(0.1)

        threading.Thread(target=track, daemon=True).start()
        yield client


def timed(work, *args, **kwargs):
    started = time.perf_counter()
    result = work(*args, **kwargs)
    return time.perf_counter() - started, result


def publish(web, folder):
    """Serve a manual, with an engine over it."""
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute(
        "create virtual table page using fts5(url unindexed, title, body, tokenize=porter)"
    )
    for file in folder.rglob("*.html"):
        html = file.read_text("utf-8")
        title = re.search("<title>(.*?)</title>", html, re.S)[1]
        url = web.add(f"/{file.relative_to(folder).as_posix()}", html)
        index.execute(
            "insert into page values (?, ?, ?)", (url, title, re.sub("<[^>]*>", " ", html))
        )
    sql = "select url, title, snippet(page, 2, '', '', '', 30) from page where page match ? order by rank limit 10"

    def search(seen):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", seen.params["q"]))
        rows = index.execute(sql, [words]).fetchall()
        return Answer.json(
            {"results": [dict(zip(("url", "title", "content"), row, strict=True)) for row in rows]}
        )

    web.add("/search", search)
