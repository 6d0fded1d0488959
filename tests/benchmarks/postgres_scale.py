"""The PostgreSQL index at 20,000 and 200,000 pages, beside a tenant of 200.

Words follow Zipf's law, and vectors lie in clusters. Pages are loaded in bulk, with the GIN and
HNSW indexes built afterwards; the timed writes and searches go through the index's own methods.
Each size has its own database, and they are timed in turns, so that other load slows both alike.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median, quantiles

import anyio
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from outrider import Embedding, IndexedPassage, Scope
from outrider.testing import loopback_host
from outrider.testing.contracts.index import change
from outrider_store_postgres.database import Database
from postgres import Cluster

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
parser.add_argument("--passages", type=int, default=1, help="of a page")
parser.add_argument("--terms", type=int, default=50, help="of a passage")
parser.add_argument("--dimensions", type=int, default=32)
options = parser.parse_args()

LARGE, SMALL, MODEL = Scope(), Scope("small"), "synthetic"
VOCABULARY, CLUSTERS, SMALL_PAGES, BATCH, ROUNDS = 100_000, 500, 200, 10_000, 100
seeded = np.random.default_rng(1)
ZIPF = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
TOPICS = seeded.normal(size=(CLUSTERS, options.dimensions))


def words(count):
    return [f"w{rank}" for rank in np.searchsorted(ZIPF, seeded.random(count) * ZIPF[-1]).tolist()]


def vectors(count):
    noise = seeded.normal(size=(count, options.dimensions)) / 2
    drawn = TOPICS[seeded.integers(CLUSTERS, size=count)] + noise
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


class Corpus:
    def __init__(self, host, scope):
        self.index, self.scope, self.pages, self.batches = host.store.index, scope, 0, []

    async def write(self, count):
        keys = range(self.pages, self.pages + count)
        places = [(key, number) for key in keys for number in range(options.passages)]
        added = [IndexedPassage(key, n, n + 1, words(options.terms)) for key, n in places]
        await change(self.index, added, scope=self.scope)
        self.batches.append(vectors(len(places)))
        embeddings = [
            Embedding(key, n, n, n + 1, vector)
            for (key, n), vector in zip(places, self.batches[-1].tolist(), strict=True)
        ]
        await self.index.add_vectors(self.scope, MODEL, embeddings)
        self.pages += count

    async def recall(self, every=1):
        """Of the ten nearest passages, searching only one page in `every`."""
        stored, hits = np.concatenate(self.batches), 0
        rows = np.flatnonzero(np.arange(len(stored)) // options.passages % every == 0)
        only = range(0, self.pages, every) if every > 1 else None
        for query in vectors(20):
            exact = rows[np.argsort(-(stored[rows] @ query))[:10]]
            near = await self.index.nearest(self.scope, MODEL, query.tolist(), only, 10)
            hits += len({n.key * options.passages + n.start for n in near}.intersection(exact))
        return hits / 200


@asynccontextmanager
async def indexes_built_afterwards(db):
    rows = await db.fetch("""select indexname, indexdef from pg_indexes
        where tablename like 'index%' and indexdef ~ 'USING (gin|hnsw)'""")
    for name, _ in rows:
        await db.execute(f"drop index {name}")
    yield
    for _, definition in rows:
        await db.execute(definition)
    await db.execute("vacuum analyze")


async def load(host, size):
    large, small = Corpus(host, LARGE), Corpus(host, SMALL)
    await large.write(1)
    async with host.shared(Database).connection() as db:
        async with indexes_built_afterwards(db):
            while large.pages < size:
                await large.write(min(BATCH, size - large.pages))
        tables = await db.fetch("""select relname, pg_total_relation_size(relid)
            from pg_stat_user_tables where relname like 'index%' order by 1""")
    print(size, "bytes_per_page", *(f"{name}={held / size:.0f}" for name, held in tables))
    total = sum(held for _, held in tables) / size
    print(
        size, f"bytes_per_page={total:.0f} per_passage={total / options.passages:.0f}", flush=True
    )
    await small.write(SMALL_PAGES)
    return large, small


def operations(large, small):
    index, vector = large.index, vectors(1)[0].tolist()
    return {
        "keywords": index.search(LARGE, words(4), None, 100),
        "commonest_word": index.search(LARGE, ["w0"], None, 100),
        "commonest_three": index.search(LARGE, ["w0", "w1", "w2"], None, 100),
        "vector": index.nearest(LARGE, MODEL, vector, None, 60),
        "small_vector": index.nearest(SMALL, MODEL, vector, None, 60),
        "write": large.write(1),
    }


async def main(cluster, folder):
    async with AsyncExitStack() as stack:
        corpora, times = {}, defaultdict(list)
        for size in options.sizes:
            host = loopback_host(folder, store="postgres", database_url=cluster.new_database())
            corpora[size] = await load(await stack.enter_async_context(host), size)
        for _ in range(ROUNDS):
            for size, tenants in corpora.items():
                for name, work in operations(*tenants).items():
                    started = time.perf_counter()
                    await work
                    times[name, size].append(1000 * (time.perf_counter() - started))
        for (name, size), each in sorted(times.items()):
            print(
                size, name, f"median_ms={median(each):.1f} p90_ms={quantiles(each, n=10)[-1]:.1f}"
            )
        for size, (large, small) in corpora.items():
            print(size, f"recall small={await small.recall()} large={await large.recall()}")
            for every in (2, 8, 1000):
                print(size, f"recall of one page in {every}={await large.recall(every)}")


with (
    Cluster(shared_buffers="1GB", maintenance_work_mem="1GB", max_wal_size="4GB") as running,
    tempfile.TemporaryDirectory() as temporary,
):
    anyio.run(main, running, Path(temporary))
