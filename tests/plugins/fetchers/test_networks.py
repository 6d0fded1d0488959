"""Every tier behind real proxies, under a private authority, and at sites that drop plain clients."""

import json
import subprocess

import pytest

from outrider import Request, Visit
from outrider.testing import Answer, article
from proxies import PASSWORD, authority_file, microsocks, secure_web, tinyproxy
from support import closed_port, failure, run

from outrider._tls import tls_context  # isort: skip

pytestmark = pytest.mark.anyio
TEXT = "A weir raises the level of the river, so that a gauge can measure its flow. " * 4
PAGE = article("Weirs", TEXT)
CHALLENGE = "<title>Just a moment...</title><form id=challenge-form></form>"


def named(url):
    return url.replace("127.0.0.1", "manual.test")


def from_browser(seen):
    return "sec-ch-ua" in seen.headers


@pytest.fixture
def secure(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority_file(tmp_path))
    tls_context.cache_clear()
    with secure_web() as server:
        yield server
    tls_context.cache_clear()


@pytest.fixture(params=["http", "socks"])
def proxy(request, tmp_path, secure):
    port = secure.origin.rpartition(":")[2]
    with tinyproxy(tmp_path, port) if request.param == "http" else microsocks(tmp_path) as url:
        yield url


def tier_of(host, name):
    if lack := host.fetch_tiers[name].lacks():
        pytest.skip(f"it lacks {lack}")
    return host.fetch_tiers[name]


@pytest.mark.parametrize("name", ["http", "tls"])
async def test_pages_come_through_the_proxy(make_host, web, secure, proxy, name):
    async with make_host(proxy=proxy) as host:
        for server in (web, secure):
            reply = await tier_of(host, name).fetch(Visit(Request(named(server.add("/", PAGE)))))
            assert TEXT in reply.text
            assert "proxy-authorization" not in server.seen[-1].headers


async def test_a_browser_goes_through_the_proxy(make_host, web, secure, proxy):
    web.add("/words", "Late words.")
    script = (
        "<script>fetch('/words').then(r => r.text()).then(t => document.body.append(t))</script>"
    )
    async with make_host(proxy=proxy) as host:
        browser = tier_of(host, "chromium")
        reply = await browser.fetch(Visit(Request(named(web.add("/", PAGE + script)))))
        # Chromium has its own list of authorities; that it saw the certificate shows the tunnel.
        refused = await failure(browser.fetch(Visit(Request(named(secure.add("/", PAGE))))))
    assert "Late words." in reply.text
    assert "ERR_CERT_AUTHORITY_INVALID" in refused.message


@pytest.mark.parametrize("name", ["http", "tls", "chromium"])
async def test_a_failing_proxy_is_named_without_its_password(make_host, web, secure, proxy, name):
    wrong = proxy.replace(PASSWORD, f"{PASSWORD}x")
    down = f"{proxy.rpartition(':')[0]}:{closed_port()}"
    for address, words in ((wrong, "password"), (down, "cannot be reached")):
        async with make_host(proxy=address) as host:
            for server in (secure, web):
                visit = Visit(Request(named(server.add("/", PAGE))))
                error = await failure(tier_of(host, name).fetch(visit))
                assert (error.reason, words in error.message) == ("proxy_failed", True), error
                assert PASSWORD not in json.dumps(error.to_json())


async def test_loopback_goes_direct_and_redirects_are_still_guarded(make_host, web, proxy):
    url = web.add("/", PAGE)
    async with make_host(proxy=f"127.0.0.1:{closed_port()}") as host:
        assert (await host.call("fetch", {"url": url}))["title"] == "Weirs"
    async with make_host(proxy=proxy, allow_private="") as host:
        away = named(web.add("/go", Answer.redirect(url)))
        assert (await failure(host.call("fetch", {"url": away}))).reason == "ssrf_private_target"


def test_doctor_shows_the_environments_proxy(env, proxy):
    env |= {"HTTPS_PROXY": proxy, "NO_PROXY": "intranet.test"}
    shown = run(env, "doctor").stdout
    assert f"{proxy.rpartition('@')[2]}, from HTTPS_PROXY; not for loopback, intranet.test" in shown
    assert PASSWORD not in shown


@pytest.mark.parametrize("name", ["http", "tls"])
async def test_the_systems_folder_of_certificates_is_trusted(
    make_host, secure, tmp_path, monkeypatch, name
):
    url = secure.add("/", PAGE)
    monkeypatch.delenv("SSL_CERT_FILE")
    async with make_host() as host:
        refused = await failure(tier_of(host, name).fetch(Visit(Request(url))))
    assert "certificate" in refused.message
    subprocess.run(["openssl", "rehash", tmp_path], check=True)  # noqa: ASYNC221
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    tls_context.cache_clear()
    async with make_host() as host:
        assert TEXT in (await tier_of(host, name).fetch(Visit(Request(url)))).text


@pytest.mark.parametrize("how", ["reset", "silence", "silence after a redirect"])
async def test_a_site_that_drops_plain_clients_is_read_by_the_tls_tier(host, web, how):
    def picky(seen):
        if from_browser(seen):
            return PAGE
        if how != "reset":
            web.closed.wait()
        raise ConnectionResetError

    web.add("*", picky)
    first = web.add("/old", Answer.redirect("/a")) if "redirect" in how else f"{web.origin}/a"
    for url in (first, f"{web.origin}/b"):
        assert (await host.call("fetch", {"url": url}))["fetch_method"] == "tls-impersonation"
    assert web.hits("/b") == 1


async def test_a_slow_site_keeps_its_first_request(host, web):
    def slow(seen):
        if from_browser(seen):
            return Answer("One at a time", 429)
        while web.hits("/a") < 2:
            web.closed.wait(0.05)
        web.closed.wait(0.2)
        return PAGE

    assert (await host.call("fetch", {"url": web.add("/a", slow)}))["fetch_method"] == "http"


@pytest.mark.parametrize("wall", ["403", "reset", "403 without scripts", "challenge"])
async def test_robots_txt_is_asked_through_the_tiers(host, web, wall):
    rules = Answer("User-agent: *\nDisallow: /\n", content_type="text/plain")
    clearing = "<script>document.cookie = 'ok=1'; location.reload()</script>"

    def robots(seen):
        if wall in ("403", "reset") and from_browser(seen) or "cookie" in seen.headers:  # noqa: RUF021
            return rules
        if wall == "reset":
            raise ConnectionResetError
        return Answer((CHALLENGE if wall == "challenge" else "No") + clearing, 403)

    if wall not in ("403", "reset"):
        tier_of(host, "chromium")
    web.add("/robots.txt", robots)
    assert (await failure(host.call("crawl", {"url": web.add("/", PAGE)}))).reason == "robots"
    assert web.hits("/") == 0


async def test_a_crawl_goes_on_where_the_tls_tier_finds_no_robots_txt(host, web):
    def stalling(seen):
        if not from_browser(seen):
            web.closed.wait()
        return PAGE if seen.path == "/" else Answer("Not found", 404)

    web.add("*", stalling)
    assert (await host.call("crawl", {"url": f"{web.origin}/"}))["crawled"] == 1


async def test_failures_that_are_not_the_sites_name_their_cause(make_host, web, tmp_path):
    with tinyproxy(tmp_path, 443) as proxy:
        async with make_host(proxy=proxy) as host:
            closed = await failure(host.http.send(Request(f"http://manual.test:{closed_port()}/")))
    with microsocks(tmp_path) as proxy:
        async with make_host(proxy=proxy.replace("socks5", "http")) as host:
            mistyped = await failure(host.http.send(Request(named(web.origin))))
    assert closed.message.startswith("The proxy")
    assert "right scheme" in mistyped.hint


async def test_a_search_that_reads_no_page_says_why(make_host, web, secure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    web.add("/search", Answer.json({"results": [{"url": secure.add("/", PAGE), "title": "Weirs"}]}))
    async with make_host() as host:
        warning = (await host.call("search", {"query": "weirs"}))["warning"]
    assert "is not trusted" in warning
    assert "missing.pem, which is missing" in warning


def test_doctor_fails_on_a_proxy_that_is_down(env):
    done = run(env | {"OUTRIDER_PROXY": f"127.0.0.1:{closed_port()}"}, "doctor")
    assert (done.returncode, "cannot be reached" in done.stdout) == (1, True)
