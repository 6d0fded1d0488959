"""What several test files use."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from outrider import Engine, OutriderError, hookimpl
from outrider.testing import Answer, article
from outrider.testing.contracts import EngineContract

ROOT = Path(__file__).parent.parent
PROGRAM = [sys.executable, "-m", "outrider"]
MODELS = {
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "multilingual_reranker": "none",
    "embedder": "Xenova/all-MiniLM-L6-v2",
}
PARTIAL = "A partial index covers only the rows that satisfy its predicate, so it stays small."


def shared(path):
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip("the benchmark data is not beside this checkout")
    return found


def plugin(**hooks):
    """A plugin that registers the given parts, by hook."""
    return SimpleNamespace(
        **{name: hookimpl(lambda parts=parts: parts) for name, parts in hooks.items()}
    )


def searxng(web):
    """An engine over the articles of `web`: those that share most words with the query."""

    def answer(seen):
        wanted = set(re.findall(r"\w{4,}", seen.params["q"].lower()))
        rows = []
        for path, page in list(web.routes.items()):
            if isinstance(page, str) and (title := re.search("<title>(.*?)</title>", page)):
                if common := wanted & set(re.findall(r"\w+", page.lower())):
                    row = {"url": web.origin + path, "title": title[1], "content": title[1]}
                    rows.append((len(common), row))
        return Answer.json({"results": [row for _, row in sorted(rows, key=lambda r: -r[0])]})

    return answer


def publish_manual(web):
    web.add("/vacuum", article("Vacuum", "Vacuum reclaims the space of dead rows in an index."))
    return web.add(
        "/partial", article("Partial indexes", "Postgres has many tools. " * 20, PARTIAL)
    )


def onnx_of(folder):
    """An installed model as the one file that a hub would serve, with its word table inside."""
    import onnx

    return onnx.load(folder / "model.onnx").SerializeToString()


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def failure(call):
    with pytest.raises(OutriderError) as raised:
        await call
    return raised.value


def run(env, *argv, program=PROGRAM, **options):
    command = [*program, *map(str, argv)]
    return subprocess.run(
        command, env=env, capture_output=True, encoding="utf-8", timeout=120, check=False, **options
    )


def environment(folder, web):
    """For running the program against `web`. With `serving`, it gives a module its own server."""
    return {name: value for name, value in os.environ.items() if "OUTRIDER" not in name} | {
        "OUTRIDER_DATA_DIR": str(folder / "data"),
        "OUTRIDER_ALLOW_PRIVATE": web.origin,
        "OUTRIDER_ENGINES": "searxng",
        "OUTRIDER_SEARXNG_URL": web.origin,
        "OUTRIDER_RERANKER": "none",
        "OUTRIDER_MULTILINGUAL_RERANKER": "none",
        "OUTRIDER_EMBEDDER": "none",
        "OUTRIDER_CRAWL_DELAY_MS": "0",
    }


@contextmanager
def serving(env, *argv, program=PROGRAM):
    """Yield a client of a running server; its `process` is the server's."""
    command = [*program, "serve", "--port", "0", *argv]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = []
            while (line := process.stderr.readline()).startswith("timestamp="):
                log.append(line)
            assert line.startswith("Listening"), line + process.stderr.read()
            with httpx.Client(base_url=line.split()[2], timeout=60, trust_env=False) as client:
                client.process, client.log = process, log
                yield client
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


class Installed(EngineContract):
    """The engine contract, for the installed engine called `name`."""

    def engine(self, host):
        return host.engines[self.name]


class Fixed(Engine):
    """Answers with the given hits or error, and keeps the queries that it was asked."""

    def __init__(self, name, outcome, **traits):
        self.name, self.outcome, self.asked = name, outcome, []
        vars(self).update(traits)

    async def search(self, query, send):
        self.asked.append(query)
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return await self.outcome() if callable(self.outcome) else self.outcome
