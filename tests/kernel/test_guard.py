"""No socket is opened here: the guard only sees a fake resolver."""

import pytest

from outrider import Guard, clean_url, host_of
from support import failure

pytestmark = pytest.mark.anyio


def guard(*addresses, allowed=()):
    async def resolver(host, port):
        return addresses

    return Guard(allowed, resolver)


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "100.64.0.1", "0.0.0.0", "::1", "fc00::1", "::ffff:127.0.0.1",
     "64:ff9b::a00:1", "2002:7f00:1::", "224.0.0.1", "::7f00:1"],
)  # fmt: skip
async def test_private_addresses_are_refused(address):
    assert (await failure(guard(address).resolve("a.test", 80))).reason == "ssrf_private_target"


@pytest.mark.parametrize("address", ["169.254.1.1", "fe80::1%eth0", "::ffff:169.254.1.1"])
async def test_nothing_allows_link_local_addresses(address):
    lenient = guard(address, allowed=["0.0.0.0/0", "::/0", "a.test"])
    assert (await failure(lenient.resolve("a.test", 80, trusted=True))).reason == "ssrf_metadata"


@pytest.mark.parametrize("allowed", ["10.0.0.0/8", "10.1.2.3", "A.test", "http://a.test:80/"])
async def test_the_operator_can_allow_a_private_address(allowed):
    assert await guard("10.1.2.3", allowed=[allowed]).resolve("a.test", 80) == ["10.1.2.3"]


async def test_only_the_public_addresses_of_a_name_are_used():
    assert await guard("127.0.0.1", "1.2.3.4").resolve("a.test", 80) == ["1.2.3.4"]


@pytest.mark.parametrize("url", ["http://2130706433/", "http://0x7f.1/", "http://127。0。0。1/"])
async def test_other_spellings_of_loopback(url):
    refused = await failure(guard("1.2.3.4").resolve(host_of(clean_url(url)), 80))
    assert refused.reason == "ssrf_private_target"
