import sys
from contextlib import ExitStack

import pytest

from outrider import Outrider, OutriderError, SyncOutrider
from support import PARTIAL, closed_port, failure, publish_manual, run, serving


@pytest.mark.parametrize("place", ["here", "server"])
def test_the_blocking_form_has_the_same_methods_and_errors_everywhere(env, web, place):
    url = publish_manual(web)
    run(env, "channel", "create", "chat", "--tools", "web")
    with ExitStack() as stack:
        options = {name[9:].lower(): value for name, value in env.items() if "OUTRIDER" in name}
        if place == "server":
            server = stack.enter_context(serving(env | {"OUTRIDER_API_TOKEN": "key"}))
            options = {"server": str(server.base_url), "token": "key"}
        with SyncOutrider(channel="chat", **options) as client:
            assert PARTIAL in client.fetch(url)["markdown"]
            assert client.search(query="partial index", max_results=1)["results"][0]["url"] == url
            with pytest.raises(OutriderError) as missing:
                client.fetch(f"{web.origin}/none")
            with pytest.raises(OutriderError) as refused:
                client.cache("partial")
    assert (missing.value.reason, missing.value.status, missing.value.details) == (
        "http_404",
        502,
        {"http_status": 404},
    )
    assert refused.value.reason == "tool_disabled"
    with pytest.raises(OutriderError, match="not open"):
        client.fetch(url)


@pytest.mark.anyio
async def test_a_server_that_is_not_there_is_named(web):
    for address in (f"127.0.0.1:{closed_port()}", web.origin):
        async with Outrider(server=address) as client:
            assert (await failure(client.search("x"))).reason == "server_unreachable"


def test_results_are_typed(env, tmp_path):
    (tmp_path / "use.py").write_text(
        "from outrider import SyncOutrider\n"
        "with SyncOutrider() as web:\n"
        "    start: int = web.search('q', max_results=3)['evidence'][0]['source_span']['start']\n"
        "    web.fetch('u')['markdwon']\n"
    )
    checked = run(
        env, "-m", "mypy", "--strict", "use.py", program=[sys.executable], cwd=tmp_path
    ).stdout
    assert [line.split(":")[1] for line in checked.splitlines() if ": error" in line] == ["4"]
