"""SearXNG's API on a real server, asked as Open WebUI and LibreChat ask it."""

import json
import shutil

import httpx
import pytest
from playwright.sync_api import sync_playwright

from outrider.testing import Answer, Web
from support import closed_port, environment, serving

CHROMIUM = shutil.which("chromium")
SEARCH = "/searxng/search"
OPEN_WEBUI = {
    "format": "json",
    "pageno": 1,
    "safesearch": "1",
    "language": "en-US",
    "time_range": "",
    "categories": "",
    "theme": "simple",
    "image_proxy": 0,
}
LIBRECHAT = {
    "format": "json",
    "pageno": 1,
    "categories": "general",
    "language": "all",
    "engines": "google,bing,duckduckgo",
}


@pytest.fixture(scope="module")
def web():
    with Web() as site:
        rows = [
            {
                "url": f"{site.origin}/{name}",
                "title": f"The {name} index",
                "content": f"How a {name} index works.",
                "publishedDate": published,
                "img_src": f"{site.origin}/{name}.png",
            }
            for name, published in (("partial", "2020-05-17"), ("hash", None))
        ]
        site.asked = []

        def engine(seen):
            site.asked.append(seen.params)
            return Answer.json({"results": rows})

        site.add("/search", engine)
        yield site


@pytest.fixture(scope="module")
def server(web, tmp_path_factory):
    with serving(environment(tmp_path_factory.mktemp("open"), web)) as client:
        yield client


@pytest.fixture(scope="module")
def guarded(web, tmp_path_factory):
    env = environment(tmp_path_factory.mktemp("guarded"), web) | {"OUTRIDER_API_TOKEN": "admin"}
    with serving(env) as client:
        yield client


def was_asked(web, query):
    return any(query in params["q"] for params in web.asked)


def test_open_webui_gets_snippets_by_score_and_no_page_is_read(server, web):
    read = []
    web.add("/partial", lambda seen: read.append(seen) or Answer("A page."))
    headers = {"Accept": "text/html", "User-Agent": "Open WebUI RAG Bot"}
    reply = server.get(SEARCH, params=OPEN_WEBUI | {"q": "partial index"}, headers=headers).json()
    first, second = reply["results"]
    assert (first["url"], first["title"]) == (f"{web.origin}/partial", "The partial index")
    assert first["content"] == "How a partial index works."
    assert (first["publishedDate"], second["publishedDate"]) == ("2020-05-17T00:00:00", None)
    assert first["score"] > second["score"]
    assert (first["engines"], reply["unresponsive_engines"]) == (["searxng"], [])
    assert web.asked[-1]["language"] == "en-US"
    assert read == []


@pytest.mark.parametrize("category", ["general", "news", "images"])
def test_librechat_works_with_its_defaults_and_any_key(server, web, category):
    params = LIBRECHAT | {"q": "hash index", "categories": category}
    reply = server.get(SEARCH, params=params, headers={"X-API-Key": "anything"}).json()
    assert reply["results"][0]["img_src"].endswith(".png")
    assert web.asked[-1]["categories"] == category


@pytest.mark.parametrize("path", [SEARCH, "/searxng", "/searxng/"])
def test_a_form_may_be_posted_to_the_base_address_too(server, path):
    reply = server.post(path, params={"format": "json"}, data={"q": "índice & más"}).json()
    assert (reply["query"], len(reply["results"])) == ("índice & más", 2)


def test_time_range_drops_old_results(server, web):
    reply = server.get(SEARCH, params={"q": "recent index", "time_range": "week"}).json()
    assert [row["url"] for row in reply["results"]] == [f"{web.origin}/hash"]


def test_later_pages_are_empty(server, web):
    assert server.get(SEARCH, params={"q": "page two", "pageno": 2}).json()["results"] == []
    assert not was_asked(web, "page two")


def test_an_engine_that_we_lack_is_reported(server):
    reply = server.get(SEARCH, params={"q": "index", "engines": "searxng, Yahoo"}).json()
    assert len(reply["results"]) == 2
    assert reply["unresponsive_engines"] == [["yahoo", "not available"]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("q", " "),
        ("format", "rss"),
        ("pageno", "0"),
        ("safesearch", "2"),
        ("categories", "videos"),
        ("categories", "news,it"),
        ("language", "klingon"),
        ("time_range", "decade"),
        ("engines", "google"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(server, name, value):
    reply = server.get(SEARCH, params={"q": "index", name: value})
    assert (reply.status_code, list(reply.json())) == (400, ["error"])
    assert reply.json()["error"].startswith(name)


def test_the_token_is_a_key_a_bearer_or_a_password_in_the_address(guarded):
    url = guarded.base_url.join(f"{SEARCH}?q=index")
    for token, status in (("admin", 200), ("wrong", 401)):
        replies = [
            guarded.get(url, headers={"X-API-Key": token}),
            guarded.get(url, headers={"Authorization": f"Bearer {token}"}),
            guarded.get(url.copy_with(username="any", password=token)),
            guarded.get(url.copy_with(username=token)),
        ]
        assert [reply.status_code for reply in replies] == [status] * 4
    refused = guarded.get(url, headers={"Authorization": "Basic ?a"})
    assert (refused.status_code, list(refused.json())) == (401, ["error"])
    # After a Basic challenge, a browser would remember the password for any page's requests.
    assert refused.headers["WWW-Authenticate"] == "Bearer"


def test_a_channels_rate_limit_counts_each_search_once(guarded):
    channel = {"id": "chat", "token": True, "web_tools_rate_limit": 2}
    made = guarded.post("/channels", json=channel, headers={"Authorization": "Bearer admin"})
    key = {"X-API-Key": made.json()["token"]}
    replies = [guarded.get(SEARCH, params={"q": f"index {n}"}, headers=key) for n in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert int(replies[-1].headers["Retry-After"]) > 0


def test_a_server_that_is_its_own_instance_does_not_loop(web, tmp_path):
    port = closed_port()
    env = environment(tmp_path, web) | {"OUTRIDER_SEARXNG_URL": f"http://127.0.0.1:{port}/searxng"}
    with serving(env, "--port", str(port)) as client:
        reply = client.get(SEARCH, params={"q": "index"})
        metrics = client.get("/metrics").text
    assert "would loop" in reply.json()["error"]
    assert 'outrider_call_duration_seconds_count{tool="search"} 1.0' in metrics


def test_a_relayed_search_is_answered_by_the_other_engines(web, tmp_path):
    hit = {"objectID": "1", "title": "Relayed index", "url": f"{web.origin}/story"}
    web.add("/api/v1/search", Answer.json({"hits": [hit]}))
    env = environment(tmp_path, web)
    env |= {"OUTRIDER_ENGINES": "searxng,hackernews", "OUTRIDER_HACKERNEWS_URL": web.origin}
    with serving(env) as client:
        params = {"q": "relayed index", "engines": "searxng,hackernews"}
        reply = client.get(SEARCH, params=params, headers={"X-Outrider-Relay": "1"}).json()
    assert [row["engine"] for row in reply["results"]] == ["hackernews"]
    assert not was_asked(web, "relayed index")


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_page_cannot_start_a_search_but_a_typed_address_can(server, web):
    target = str(server.base_url.join(SEARCH))
    rules = json.dumps({"prefetch": [{"urls": [f"{target}?q=unwanted+prefetch"]}]})
    web.add(
        "/other",
        f"""<meta name=referrer content=no-referrer>
        <script type=speculationrules>{rules}</script>
        <img src="{target}?q=unwanted+image"><script src="{target}?q=unwanted+script"></script>
        <iframe src="{target}?q=unwanted+frame"></iframe>
        <form action="{target}"><input name=q value="unwanted form"><button>Go</button></form>""",
    )
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=CHROMIUM,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
        )
        page = browser.new_page()
        for origin in (web.origin, web.origin.replace("127.0.0.1", "localhost")):
            page.goto(f"{origin}/other")
            with page.expect_navigation() as submitted:
                page.click("button")
            assert submitted.value.status == 403
        sent = submitted.value.request.all_headers()
        assert page.goto(f"{target}?q=typed+address").status == 200
    assert was_asked(web, "typed address")

    older = {name: value for name, value in sent.items() if not name.startswith("sec-")}
    assert not {"origin", "referer"} & set(older)
    url = f"{target}?q=unwanted+older"
    assert httpx.get(url, headers=older, trust_env=False).status_code == 403
    assert not was_asked(web, "unwanted")
    assert server.get(f"{target}?q=keyed", headers=older | {"X-API-Key": "any"}).status_code == 200
