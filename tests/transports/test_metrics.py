from prometheus_client.parser import text_string_to_metric_families

from support import publish_manual, serving


def test_only_the_admin_reads_figures_and_they_hold_nothing_of_a_call(env, web):
    url = publish_manual(web)
    with serving(env | {"OUTRIDER_API_TOKEN": "admin"}) as client:
        assert client.get("/metrics").status_code == 401
        assert client.get("/health/live").json() == {"alive": True}
        assert client.get("/health/ready").json()["ready"]
        client.headers["Authorization"] = "Bearer admin"
        token = client.post("/channels", json={"id": "chat", "token": True}).json()["token"]
        refused = client.get("/metrics", headers={"Authorization": f"Bearer {token}"})
        assert refused.status_code == 403
        for _ in range(2):
            client.post("/v1/fetch", json={"url": url})
            client.post("/v1/search", json={"query": "partial index", "include_content": False})
        client.post("/v1/fetch", json={})
        client.post("/v1/partial")
        text = client.get("/metrics").text
    found = {
        (sample.name.removeprefix("outrider_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("calls_total", "ok", "fetch"): 2,
        ("calls_total", "invalid_input", "fetch"): 1,
        ("calls_total", "not_found", "other"): 1,
        ("call_duration_seconds_count", "fetch"): 3,
        ("cache_requests_total", "page", "hit"): 1,
        ("cache_requests_total", "page", "miss"): 1,
        ("cache_requests_total", "search", "hit"): 1,
        ("engine_requests_total", "searxng", "ok"): 1,
        ("queue_depth", "watch"): 0,
    }
    assert {series: found.get(series) for series in expected} == expected
    assert not [word for word in ("partial", "127.0.0.1", "chat") if word in text]
