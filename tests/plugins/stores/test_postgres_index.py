"""The PostgreSQL index: its contract, and what must hold once it is large or shared."""

import random
import time
import zlib
from collections import Counter
from urllib.parse import urlsplit

import anyio
import numpy as np
import pytest

from outrider import Embedder, Embedding, IndexedPassage, Page, Scope
from outrider.testing import loopback_host
from outrider.testing.contracts.index import GUEST, MINE, MODEL, IndexContract, change, found
from outrider_store_postgres.index_schema import SEGMENT_PASSAGES
from support import plugin

pytestmark = pytest.mark.anyio


class TestIndex(IndexContract):
    @pytest.fixture(autouse=True)
    def _database(self, database_url):
        self.url = database_url

    def host(self, folder):
        return loopback_host(folder, store="postgres", database_url=self.url)


@pytest.fixture
async def index(make_host, database_url):
    async with make_host(store="postgres", database_url=database_url) as host:
        yield host.store.index


async def test_the_best_passages_are_found_among_thousands_with_the_same_terms(index):
    best = [["weir", "pump"], ["weir"] * 9, ["weir", "sluice"]]
    usual = [[term, "water"] for term in ("weir", "pump")] * (SEGMENT_PASSAGES // 2 + 500)
    texts = [*usual[:3000], *best, *usual[3000:]]
    await change(index, [IndexedPassage(key, 0, 5, terms) for key, terms in enumerate(texts)])
    for query, key in (("weir pump", 3000), ("weir", 3001), ("water weir sluice", 3002)):
        for only in (None, range(2000, 30_000), range(2990, 3010)):
            result = await index.search(MINE, query.split(), only, 100)
            assert result.passages[0].key == key
            assert only is None or all(each.key in only for each in result.passages)
            assert result.frequencies["weir"] == len(usual) // 2 + 3
    assert len((await index.search(MINE, ["water"], None, 6000)).passages) == 6000


async def test_a_term_of_any_length_is_found(index):
    term = random.Random(1).randbytes(20_000).hex()
    await change(index, [IndexedPassage(1, 0, 5, [term]), IndexedPassage(2, 0, 0, [])])
    assert await found(index, term) == {(1, 0)}


@pytest.mark.parametrize("dimensions", [3, 3072, 4096])
async def test_each_model_has_its_own_dimension(index, dimensions):
    await change(index, [IndexedPassage(key, 0, 5, ["weir"]) for key in (1, 2)])
    await index.add_vectors(MINE, "small", [Embedding(1, 0, 0, 5, [1.0, 0.0])])
    vector = np.random.default_rng(1).normal(size=dimensions).tolist()
    embeddings = [Embedding(1, 0, 0, 5, [0.0] * dimensions), Embedding(2, 0, 0, 5, vector)]
    await index.add_vectors(MINE, MODEL, embeddings)
    near = await index.nearest(MINE, MODEL, vector, None, 5)
    assert [(each.key, round(each.cosine, 2)) for each in near] == [(2, 1.0), (1, 0.0)]


async def test_counts_stay_exact_while_several_servers_write(make_host, database_url):
    def passages(key):
        terms = random.Random(key).choices("abcdef", k=8)
        return [IndexedPassage(key, 0, 4, terms[:4]), IndexedPassage(key, 4, 8, terms[4:])]

    async def embed(index):
        backlog = await index.backlog(MINE, MODEL, 100)
        embeddings = [
            Embedding(key, number, 4 * number, 4 * number + 4, [1.0, key])
            for key in backlog.next
            for number in (0, 1)
        ]
        await index.add_vectors(MINE, MODEL, embeddings)

    async def write(seed):
        seeded = random.Random(seed)
        async with make_host(store="postgres", database_url=database_url) as host:
            index = host.store.index
            for step in range(25):
                keys = seeded.sample(range(30), 8)
                added = [passage for key in keys[:5] for passage in passages(key)]
                before, after = await index.checkpoint(MINE), f"{seed} {step}"
                await index.update(MINE, added, keys[5:], expected=before, checkpoint=after)
                await (index.clear(MINE) if step == 5 + seed else embed(index))
                await index.nearest(MINE, MODEL, [1.0, 0.0], None, 5)

    async with anyio.create_task_group() as group:
        for seed in range(4):
            group.start_soon(write, seed)
    async with make_host(store="postgres", database_url=database_url) as host:
        index = host.store.index
        keys = (await index.keys(MINE)).items
        held = [passage for key in keys for passage in passages(key)]
        result = await index.search(MINE, list("abcdef"), None, 100)
        assert result.frequencies == Counter(term for each in held for term in set(each.terms))
        assert (result.total_pages, result.total_terms) == (len(keys), 8 * len(keys))
        await embed(index)
        assert (await index.backlog(MINE, MODEL, 0)).pages == 0
        assert len(await index.nearest(MINE, MODEL, [1.0, 0.0], None, 100)) == len(held) > 0


async def test_each_tenant_finds_its_own_nearest_pages(index, cluster, database_url):
    seeded = np.random.default_rng(1)
    topics = seeded.normal(size=(50, 16))

    def draw(count):
        vectors = topics[seeded.integers(50, size=count)] + seeded.normal(size=(count, 16)) / 2
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    tenants = {MINE: draw(5500), GUEST: draw(100)}
    for scope, vectors in tenants.items():
        await change(index, [IndexedPassage(k, 0, 5, []) for k in range(len(vectors))], scope=scope)
        embeddings = [Embedding(k, 0, 0, 5, vector.tolist()) for k, vector in enumerate(vectors)]
        await index.add_vectors(scope, MODEL, embeddings)

    async def recall(scope, only=None):
        vectors, hits = tenants[scope], 0
        keys = np.array(only or range(len(vectors)))
        for query in draw(20):
            exact = keys[np.argsort(-(vectors[keys] @ query))[:10]]
            near = await index.nearest(scope, MODEL, query.tolist(), only, 10)
            hits += len({each.key for each in near}.intersection(exact))
        return hits / 200

    assert await recall(GUEST) >= 0.95
    assert await recall(GUEST, range(0, 100, 5)) >= 0.95
    assert await recall(MINE) >= 0.95
    assert await recall(MINE, range(0, 5500, 200)) >= 0.95
    assert await recall(MINE, range(0, 5500, 2)) >= 0.95


class Hashed(Embedder):
    name = identity = "hashed"

    async def load(self):
        return None

    async def embed(self, texts):
        seeds = [zlib.crc32(text.encode()) for text in texts]
        return [np.random.default_rng(seed).normal(size=8).tolist() for seed in seeds]


class Relay:
    """Passes connections on to the database, and counts how often it is asked and answers."""

    def __init__(self, port):
        self.port, self.round_trips = port, 0

    async def __call__(self, client):
        is_asked = False

        async def copy(source, sink):
            nonlocal is_asked
            try:
                async for data in source:
                    self.round_trips += source is client and not is_asked
                    is_asked = source is client
                    await sink.send(data)
            except anyio.BrokenResourceError:
                pass
            group.cancel_scope.cancel()

        server = await anyio.connect_tcp("127.0.0.1", self.port)
        async with client, server, anyio.create_task_group() as group:
            group.start_soon(copy, client, server)
            group.start_soon(copy, server, client)


@pytest.fixture
async def round_trips(make_host, database_url):
    """Gives the median for searches: the first ones also index pages and prepare statements."""
    port = urlsplit(database_url).port
    relay, listener = Relay(port), await anyio.create_tcp_listener(local_host="127.0.0.1")
    url = database_url.replace(
        f":{port}/", f":{listener.extra(anyio.abc.SocketAttribute.local_port)}/"
    )
    plugins = {"test": plugin(embedders=[Hashed()])}

    async def count(calls):
        counts = []
        for arguments in calls:
            before = relay.round_trips
            assert (await host.call("cache", arguments))["results"]
            counts.append(relay.round_trips - before)
        return sorted(counts)[len(counts) // 2]

    async with listener, anyio.create_task_group() as group:
        group.start_soon(listener.serve, relay)
        async with make_host(
            plugins, store="postgres", database_url=url, embedder="hashed"
        ) as host:
            for number in range(30):
                page = Page(f"https://a.test/{number}", "Weirs", f"Weir {number}.", time.time())
                await host.store.archive.save(Scope(), page)
            yield count
        group.cancel_scope.cancel()


@pytest.mark.parametrize("mode", ["fts", "hybrid"])
@pytest.mark.parametrize("where", [{}, {"url_pattern": "*a.test/1*"}])
async def test_a_search_makes_few_round_trips(round_trips, mode, where):
    calls = [{"query": f"weir {number}", "mode": mode} | where for number in range(15)]
    assert 0 < await round_trips(calls) <= 10
