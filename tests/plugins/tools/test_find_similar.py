import pytest

from outrider.testing import article
from outrider_lib_core.index import retrieval

pytestmark = pytest.mark.anyio


async def test_pages_that_are_not_embedded_yet_are_no_cold_start(
    make_host, models, web, monkeypatch
):
    monkeypatch.setattr(retrieval, "_EMBEDDING_SECONDS_IN_COMMAND", 0)
    async with make_host(store="lancedb", **models) as host:
        for name in ("Barn", "House", "Farm", "Ship"):
            text = f"{name} cats purr, chase mice and raise kittens."
            url = web.add(f"/{name}", article(f"{name} cats", text))
            await host.call("fetch", {"url": url})
        reply = await host.call("find_similar", {"url": url, "mode": "cache", "detail": "lean"})
    assert len(reply["results"]) == 3
    assert "cold_start" not in reply
    assert "not embedded yet" in reply["warning"]
