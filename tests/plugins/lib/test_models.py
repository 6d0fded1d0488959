"""Models are chosen by the languages that they declare, and one that fails costs only itself."""

import json

import pytest

from outrider import Embedder, Ranker
from outrider.testing import article
from support import MODELS, PARTIAL, plugin, publish_manual

pytestmark = pytest.mark.anyio
QUESTION = "partial index predicate"
GERMAN = "Der Pegel ist bei Hochwasser nicht zu sehen, und die Brücke wird dann gesperrt."


class Scorer(Ranker):
    def __init__(self, name, priority=50, languages=None, fault=None, good_calls=0):
        self.name, self.priority, self.languages = name, priority, languages
        self.fault, self.good_calls, self.calls = fault, good_calls, 0

    async def load(self):
        if self.fault == "load raises":
            raise OSError("secret")
        return "it is not there." if self.fault == "cannot load" else None

    async def score(self, query, texts):
        self.calls += 1
        fault = self.fault if self.calls > self.good_calls else None
        if fault == "raises":
            raise RuntimeError("secret")
        if fault == "too few":
            return [1.0] * (len(texts) - 1)
        if fault == "nan":
            return [float("nan")] * len(texts)
        return [5.0 if "predicate" in text or "Pegel" in text else -5000.0 for text in texts]


class Encoder(Embedder):
    name = identity = "encoder"

    def __init__(self, languages=None, *, broken=False):
        self.languages, self.broken, self.texts = languages, broken, []

    async def load(self):
        return None

    async def embed(self, texts):
        if self.broken:
            raise RuntimeError("secret")
        self.texts += texts
        return [[1.0, 0.0] for _ in texts]


@pytest.mark.parametrize(
    ("question", "reader"), [("Wie hoch ist der Pegel?", "de"), ("What is the Pegel?", "any")]
)
async def test_the_first_ranker_that_reads_question_and_page_is_used(
    make_host, web, question, reader
):
    url = web.add("/pegel", article("Pegel", GERMAN, GERMAN.replace("Brücke", "Straße")))
    rankers = [Scorer("en", 1, ["en"]), Scorer("de", 2, ["de"]), Scorer("any", 3)]
    async with make_host({"test": plugin(rankers=rankers)}) as host:
        reply = await host.call("fetch", {"url": url, "focus": question})
    assert [ranker.name for ranker in rankers if ranker.calls] == [reader]
    assert "warning" not in reply


@pytest.mark.parametrize("fault", ["raises", "too few", "nan", "cannot load", "load raises"])
@pytest.mark.parametrize("spare", [True, False])
async def test_a_failing_ranker_gives_way(make_host, web, fault, spare):
    publish_manual(web)
    rankers = [Scorer("faulty", 1, fault=fault), *([Scorer("spare")] if spare else [])]
    async with make_host({"test": plugin(rankers=rankers)}) as host:
        reply = await host.call("search", {"query": QUESTION, "format": "answer"})
    assert PARTIAL in reply["answer"]
    assert reply["warning"].count("Ranked by spare" if spare else "Ranked by keywords") == 1
    assert "secret" not in reply["warning"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("research", {"question": f"{QUESTION} and why does it stay small?", "depth": "quick"}),
        ("research", {"question": "partial index vs vacuum", "depth": "quick"}),
    ],
)
async def test_a_ranker_may_fail_halfway_through_a_call(make_host, web, tool, arguments):
    publish_manual(web)
    ranker = Scorer("faulty", fault="raises", good_calls=1)
    async with make_host({"test": plugin(rankers=[ranker])}) as host:
        reply = await host.call(tool, arguments)
    assert PARTIAL in json.dumps(reply)
    assert "the ranker faulty failed" in reply["warning"]


async def test_a_raising_embedder_leaves_keywords(make_host, web):
    publish_manual(web)
    link = '<a href="/partial">partial index</a>'
    start = web.add("/start", article("Index", "Small indexes.").replace("</p>", f" {link}</p>"))
    calls = [
        ("search", {"query": QUESTION, "agent_context": {"text": "small indexes"}}),
        ("cache", {"query": QUESTION, "mode": "hybrid"}),
        ("find_similar", {"concept": QUESTION, "mode": "cache"}),
        ("find_similar", {"url": start, "mode": "crawl-rank"}),
    ]
    plugins = {"test": plugin(embedders=[Encoder(broken=True)])}
    async with make_host(plugins, store="lancedb") as host:
        for tool, arguments in calls:
            reply = await host.call(tool, arguments)
            assert "Partial indexes" in json.dumps(reply["results"])
            assert "keywords alone" in reply["warning"]
            assert "secret" not in reply["warning"]


@pytest.mark.parametrize(("languages", "used"), [(None, True), (["de"], True), (["en"], False)])
async def test_the_embedder_gets_only_questions_that_it_reads(make_host, web, languages, used):
    web.add("/pegel", article("Pegel", GERMAN))
    embedder, question = Encoder(languages), "Wie hoch ist der Pegel?"
    async with make_host({"test": plugin(embedders=[embedder])}, store="lancedb") as host:
        await host.call("search", {"query": "Pegel", "agent_context": {"text": question}})
        await host.call("cache", {"query": question, "mode": "hybrid"})
        await host.call("find_similar", {"concept": question, "mode": "cache"})
    assert embedder.texts.count(question) == (3 if used else 0)


@pytest.mark.parametrize(
    ("name", "config", "languages"),
    [
        ("model", {"vocab_size": 30522}, {"en"}),
        ("model", {"vocab_size": 250002}, None),
        ("model", {"vocab_size": 128100, "model_type": "deberta-v2"}, {"en"}),
        ("model", [], {"en"}),
        ("a-multilingual-model", {}, None),
    ],
)
def test_an_onnx_model_declares_what_its_files_show(make_host, tmp_path, name, config, languages):
    (tmp_path / name).mkdir()
    (tmp_path / name / "config.json").write_text(json.dumps(config))
    assert make_host(reranker=str(tmp_path / name)).rankers["onnx"].languages == languages


def test_before_their_download_only_the_default_models_are_known_as_english(make_host, tmp_path):
    host = make_host(cache_dir=tmp_path / "cache", **MODELS | {"reranker": "some/model"})
    assert host.embedder.languages == {"en"}
    assert host.rankers["onnx"].languages is None
