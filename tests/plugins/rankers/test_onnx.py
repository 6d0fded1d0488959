import json

import pytest

from support import MODELS, PARTIAL, closed_port, publish_manual, run


@pytest.mark.anyio
async def test_the_built_graph_gives_the_published_scores(make_host, models):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    async with make_host(**models) as host:
        scores = await host.rankers["onnx"].score("How many people live in Berlin?", texts)
        car, auto, soup = await host.embedder.embed(["a fast car", "a quick automobile", "soup"])
    assert scores == pytest.approx([8.607, -4.320], abs=0.35)
    assert sum(x * x for x in car) == pytest.approx(1, abs=1e-3)
    assert sum(map(float.__mul__, car, auto)) > sum(map(float.__mul__, car, soup)) + 0.3


def test_without_the_hub_search_ranks_by_keywords_and_says_so(env, web, tmp_path):
    publish_manual(web)
    env |= {
        "OUTRIDER_RERANKER": MODELS["reranker"],
        "OUTRIDER_CACHE_DIR": str(tmp_path / "cache"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port()}",
    }
    reply = json.loads(run(env, "search", "partial index predicate", "--json").stdout)
    assert PARTIAL in reply["evidence"][0]["excerpt"]
    assert "keywords" in reply["warning"]
    warmup = run(env, "warmup", "--models")
    assert warmup.returncode == 1
    assert "cannot be reached" in warmup.stderr
