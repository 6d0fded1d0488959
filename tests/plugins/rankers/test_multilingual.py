"""The second ranker: its graph, and that only another language brings it in."""

import json

import pytest
from xlm_roberta import TEXT, reference_logit, write_model

from outrider import OutriderError
from outrider.testing import article
from outrider_ranker_onnx import MULTILINGUAL_RERANKER
from outrider_ranker_onnx.calibration import calibration_of
from support import MODELS, publish_manual, run

pytestmark = pytest.mark.anyio
NAME = "onnx-multilingual"
QUESTION = "Wann wird die Brücke gesperrt?"


@pytest.fixture
def tiny(tmp_path):
    return write_model(tmp_path / "tiny")


@pytest.fixture
def settings(tiny, tmp_path):
    """The English ranker cannot be installed, so these tests need no hub."""
    english = tmp_path / "english"
    english.mkdir()
    return {"reranker": english, "multilingual_reranker": tiny, "cache_dir": tmp_path / "cache"}


def traces(host):
    models = host.settings.cache_dir / "models"
    return list(models.glob(f"{host.rankers[NAME].identity}*"))


@pytest.mark.parametrize("name", ["tiny", MULTILINGUAL_RERANKER.default.split("/")[1]])
async def test_the_graph_gives_the_calibrated_logits_of_a_plain_forward_pass(
    make_host, settings, tmp_path, name
):
    folder = write_model(tmp_path / "models" / name)
    texts = [TEXT, "Pegel", "die Fähre </s> <pad> 水", "", TEXT * 20]
    async with make_host(**settings | {"multilingual_reranker": folder}) as host:
        await host.rankers[NAME].install()
        scores = await host.rankers[NAME].score(QUESTION, texts)
    logits = [reference_logit(folder, QUESTION, text) for text in texts]
    assert scores == pytest.approx(list(map(calibration_of(name).apply, logits)), abs=0.08)


async def test_the_first_other_language_fetches_it_and_the_reply_says_so(make_host, settings, web):
    arguments = {"url": web.add("/pegel", article("Pegel", TEXT)), "focus": QUESTION}
    async with make_host(**settings) as host:
        host.resident = True
        first = await host.call("fetch", arguments)
        await host.rankers[NAME].install()
        second = await host.call("fetch", arguments)
    assert "tiny is downloading in the background" in first["warning"]
    assert "Brücke" in first["markdown"]
    assert "keywords" not in second.get("warning", "")


async def test_english_never_fetches_it(make_host, models, tiny, web):
    publish_manual(web)
    async with make_host(**models | {"multilingual_reranker": tiny}) as host:
        for query in ("What is a partial index?", "partial index -w del DES MIT Gödel"):
            reply = await host.call("search", {"query": query})
            assert "keywords" not in reply.get("warning", "")
        assert traces(host) == []


async def test_it_does_not_stand_in_for_an_english_ranker_that_fails(make_host, settings, web):
    publish_manual(web)
    async with make_host(**settings) as host:
        reply = await host.call("search", {"query": "What is a partial index?"})
        assert "keywords alone" in reply["warning"]
        assert traces(host) == []


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ({"reranker": "none"}, []),
        ({"multilingual_reranker": "none"}, ["onnx"]),
        ({"reranker": MULTILINGUAL_RERANKER.default}, ["onnx"]),
        ({}, ["onnx", NAME]),
    ],
)
def test_either_setting_switches_it_off(make_host, given, names):
    assert list(make_host(**{"reranker": MODELS["reranker"]} | given).rankers) == names


def test_warmup_fetches_it_only_when_asked_and_doctor_does_not_miss_it(env, tiny, tmp_path):
    env |= {
        "OUTRIDER_RERANKER": str(write_model(tmp_path / "first")),
        "OUTRIDER_MULTILINGUAL_RERANKER": str(tiny),
        "OUTRIDER_CACHE_DIR": str(tmp_path / "cache"),
    }
    assert run(env, "warmup", "--models").returncode == 0
    checks = json.loads(run(env, "doctor", "--json").stdout)["checks"]
    [check] = [check for check in checks if NAME in check["check"]]
    assert check["ok"]
    assert "warmup --multilingual" in check["remedy"]
    assert not list((tmp_path / "cache").glob("models/tiny*"))
    assert "multilingual reranker: ready" in run(env, "warmup", "--multilingual").stdout
    assert list((tmp_path / "cache").glob("models/tiny*/model.onnx"))


async def test_the_real_model_tells_an_answer_from_an_unrelated_text(make_host):
    texts = ["Berlin hat 3,5 Millionen Einwohner.", "Die Suppe wird mit Salz gewürzt."]
    async with make_host(reranker=MODELS["reranker"]) as host:
        try:
            await host.rankers[NAME].install()
        except OutriderError as error:
            pytest.skip(error.message)
        scores = await host.rankers[NAME].score("Wie viele Menschen leben in Berlin?", texts)
    # `reference_logit` gives these, from the model's float32 weights.
    calibration = calibration_of(MULTILINGUAL_RERANKER.default.split("/")[1])
    assert scores == pytest.approx([calibration.apply(9.49), calibration.apply(-8.55)], abs=1.8)
