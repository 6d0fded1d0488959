"""No socket is opened here: the guard only sees a fake resolver."""

import anyio
import pytest

from outrider import Host, OutriderError, Route, Settings
from support import failure

pytestmark = pytest.mark.anyio
PROXY = "http://proxy.test:3128"


def host_with(environ, *addresses, **settings):
    async def resolver(name, port):
        return await anyio.sleep_forever() if addresses == ("silent",) else addresses

    given = Settings({"data_dir": "unused"} | settings, environ)
    return Host(given, installed=False, resolver=resolver)


@pytest.mark.parametrize(
    ("environ", "settings", "expected"),
    [
        ({}, {}, None),
        ({"HTTPS_PROXY": PROXY}, {}, PROXY),
        ({"HTTP_PROXY": PROXY}, {}, None),
        ({"https_proxy": "proxy.test:3128", "HTTPS_PROXY": "other.test:1"}, {}, PROXY),
        ({"https_proxy": "", "ALL_PROXY": f'"{PROXY}/"'}, {}, PROXY),
        ({"ALL_PROXY": "socks://a:b%40@proxy.test"}, {}, "socks5h://a:b%40@proxy.test:1080"),
        ({"HTTPS_PROXY": "other.test:1", "NO_PROXY": "*"}, {"proxy": PROXY}, PROXY),
        ({"HTTPS_PROXY": PROXY}, {"proxy": "None"}, None),
        ({}, {"proxy": PROXY, "no_proxy": "site.test"}, None),
    ],
)
def test_which_proxy_is_used(environ, settings, expected):
    assert host_with(environ, **settings).proxies.for_url("https://www.site.test/") == expected


@pytest.mark.parametrize(
    ("listed", "url", "direct"),
    [
        ("", "http://localhost:8/", True),
        ("", "http://127.8.8.8/", True),
        ("", "http://[::1]/", True),
        ("*", "http://site.test/", True),
        ("a.test, .Site.test", "http://site.test/", True),
        ("a.test;*.site.test", "http://www.site.test/", True),
        ("site.test", "http://offsite.test/", False),
        ("site.test:81", "http://site.test/", False),
        ("site.test:81", "http://site.test:81/", True),
        ("10.0.0.0/8", "http://10.1.2.3/", True),
        ("10.0.0.0/8", "http://11.1.2.3/", False),
        ("fc00::/7", "http://[fc00::1]/", True),
    ],
)
def test_what_goes_direct(listed, url, direct):
    proxies = host_with({"ALL_PROXY": PROXY, "NO_PROXY": listed}).proxies
    assert proxies.for_url(url) == (None if direct else PROXY)


@pytest.mark.parametrize("value", ["socks4://p.test:1", "http://ann:se/cret@p.test:1", "http://"])
def test_a_bad_proxy_is_named_and_never_bypassed(value):
    with pytest.raises(OutriderError) as raised:
        host_with({"HTTPS_PROXY": value}).proxies.for_url("https://site.test/")
    assert raised.value.message.startswith("HTTPS_PROXY is not")
    assert "cret" not in str(raised.value.to_json())


def test_a_child_process_gets_the_same_proxies(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "other.test:1")
    chosen = host_with({}, proxy=PROXY).proxies.environ()
    assert (chosen["https_proxy"], "ALL_PROXY" in chosen) == (PROXY, False)
    assert "127.0.0.1" in chosen["NO_PROXY"]
    assert host_with({}, proxy="none").proxies.environ()["no_proxy"] == "*"


@pytest.mark.parametrize(
    ("name", "addresses"),
    [("10.1.2.3", ()), ("a.test", ("10.1.2.3",)), ("a.test", ("1.2.3.4", "10.1.2.3"))],
)
async def test_behind_a_proxy_private_addresses_are_still_refused(name, addresses):
    guard = host_with({}, *addresses, proxy=PROXY).guard
    assert (await failure(guard.route("https", name, 443))).reason == "ssrf_private_target"


@pytest.mark.parametrize("addresses", [(), ("1.2.3.4",), ("silent",)])
async def test_other_names_are_left_to_the_proxy(addresses):
    guard = host_with({}, *addresses, proxy=PROXY).guard
    assert await guard.route("https", "a.test", 443) == Route(proxy=PROXY)


async def test_a_name_for_loopback_goes_direct():
    guard = host_with({}, "127.0.0.1", proxy=PROXY, allow_private="a.test").guard
    assert await guard.route("http", "a.test", 80) == Route(["127.0.0.1"])


async def test_a_vpns_fake_addresses_are_named_with_the_setting_that_mends_it():
    refused = await failure(host_with({}, "198.18.0.7").guard.route("https", "a.test", 443))
    assert "VPN" in refused.message
    assert "`outrider config set allow_private 198.18.0.0/15`" in refused.hint
    mended = host_with({}, "198.18.0.7", allow_private="198.18.0.0/15").guard
    assert await mended.route("https", "a.test", 443) == Route(["198.18.0.7"])
