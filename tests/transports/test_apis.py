"""What the server does for a transport that speaks another service's API."""

from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from outrider import Transport
from outrider_transport_server.apis import Api
from outrider_transport_server.app import application
from outrider_transport_server.gate import OPEN
from outrider_transport_server.replies import MAX_BODY
from support import plugin

pytestmark = pytest.mark.anyio
KEY = {"X-Key": "admin"}


async def size(request):
    return JSONResponse(len(await request.body()))


def other_shape(error):
    return JSONResponse({"fault": error.reason}, error.status)


class Other(Transport):
    name = "other"

    @asynccontextmanager
    async def routes(self):
        routes = [
            Route("/other/small", size, methods=["POST"]),
            Route("/other/upload", size, methods=["POST"]),
            Route("/other/open", size, methods=["POST"], name=OPEN),
        ]
        limits = dict.fromkeys(("/other/upload", "/other/open"), 2 * MAX_BODY)
        yield [Api("/other", other_shape, routes, lambda r: r.headers.get("x-key"), limits)]


@pytest.fixture
async def client(make_host):
    plugins = {"test": plugin(transports=[Other()])}
    async with make_host(plugins, api_token="admin") as host, application(host) as app:
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as opened:
            yield opened


async def test_the_servers_own_refusals_take_the_apis_shape(client):
    replies = {
        "unauthorized": await client.post("/other/small"),
        "origin_not_allowed": await client.post("/other/small", headers={"Origin": "null"}),
        "not_found": await client.post("/other/absent", headers=KEY),
        "method_not_allowed": await client.get("/other/small", headers=KEY),
    }
    for reason, reply in replies.items():
        assert reply.json() == {"fault": reason}
    outside = await client.post("/otherwise", headers=KEY)
    assert outside.json()["error_reason"] == "unauthorized"


async def test_a_large_body_is_read_only_on_its_path_and_from_a_known_caller(client):
    body, too_large = bytes(MAX_BODY + 1), {"fault": "body_too_large"}
    assert (await client.post("/other/upload", content=body, headers=KEY)).json() == len(body)
    assert (await client.post("/other/upload", content=2 * body, headers=KEY)).json() == too_large
    assert (await client.post("/other/small", content=body, headers=KEY)).json() == too_large
    assert (await client.post("/other/open", content=body)).json() == too_large
    assert (await client.post("/other/upload", content=body)).status_code == 401
