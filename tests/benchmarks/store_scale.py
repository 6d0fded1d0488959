"""The store at 5,000 and 50,000 pages. The text is drawn from a manual's words; vectors are synthetic."""

import itertools
import random
import re
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path
from statistics import median

import anyio
import numpy as np
from harness import MANUALS

from outrider import Embedder, Page, Scope
from outrider.testing import loopback_host
from outrider_lib_core.index import Indexer
from support import plugin

TEXT = " ".join(
    re.sub("<[^>]*>", " ", file.read_text("utf-8")) for file in MANUALS["postgres"].glob("*.html")
)
COUNTS = Counter(re.findall("[a-z]{2,}", TEXT.lower()))
WORDS, WEIGHTS = list(COUNTS), list(itertools.accumulate(COUNTS.values()))
TOPICS = np.random.default_rng(1).normal(size=(500, 384))
seeded = random.Random(1)


class Synthetic(Embedder):
    name = identity = "synthetic"
    vectors = 0

    async def load(self):
        return None

    async def embed(self, texts):
        self.vectors += len(texts)
        seeds = [zlib.crc32(text.encode()) for text in texts]
        found = [
            TOPICS[seed % 500] + np.random.default_rng(seed).normal(size=384) for seed in seeds
        ]
        return [(vector / np.linalg.norm(vector)).tolist() for vector in found]


def words(count):
    return " ".join(seeded.choices(WORDS, cum_weights=WEIGHTS, k=count))


async def milliseconds(work):
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


async def main(folder):
    embedder, text, count = Synthetic(), 0, 0
    async with loopback_host(folder, {"synthetic": plugin(embedders=[embedder])}) as host:
        for size in (5_000, 50_000):
            writes = []
            while count < size:
                page = Page(
                    f"https://a.test/{count}",
                    words(4),
                    f"{words(130)}\n\n{words(130)}",
                    time.time(),
                )
                writes.append(await milliseconds(host.store.archive.save(Scope(), page)))
                text, count = text + len(page.markdown), count + 1
            await host.shared(Indexer).catch_up(Scope())
            disk = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            figures = {
                "write_ms": median(writes[-3000:]),
                "disk_vs_content": disk / (text + 1536 * embedder.vectors),
            }
            for mode in ("fts", "hybrid"):
                calls = (
                    host.call("cache", {"query": words(6), "mode": mode, "limit": 10})
                    for _ in range(100)
                )
                figures[f"{mode}_ms"] = median([await milliseconds(call) for call in calls])
            print(size, *(f"{name}={value:.3g}" for name, value in figures.items()), flush=True)


with tempfile.TemporaryDirectory() as temporary:
    anyio.run(main, Path(temporary))
