import json
import os

import pytest
from hypothesis import HealthCheck, settings
from jsonschema import validate

from outrider import OutriderError
from outrider.testing import Web, loopback_host
from postgres import Cluster
from support import MODELS, environment, plugin, searxng

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def web():
    with Web() as server:
        server.add("/search", searxng(server))
        yield server


@pytest.fixture
def make_host(tmp_path, web):
    """Hosts on one data folder, whose only engine is the loopback web. Each reply must fit its schema."""

    def make(plugins=None, **given):
        usual = {"engines": "searxng", "searxng_url": web.origin, "store": "sqlite"}
        host = loopback_host(tmp_path / "data", plugins, **usual | given)
        unchecked = host.call

        async def call(name, arguments, **options):
            reply = await unchecked(name, arguments, **options)
            validate(json.loads(json.dumps(reply)), host.tool(name).reply_schema)
            return reply

        host.call = call
        return host

    return make


@pytest.fixture
async def host(make_host):
    async with make_host() as opened:
        yield opened


@pytest.fixture
async def models(make_host):
    """The settings that switch the real models on."""
    async with make_host(**MODELS) as opened:
        try:
            await opened.rankers["onnx"].install()
            await opened.embedder.install()
        except OutriderError as error:
            pytest.skip(error.message)
    return MODELS


@pytest.fixture
def env(tmp_path, web):
    """The environment for running the program against the loopback web."""
    return environment(tmp_path, web)


@pytest.fixture
def with_engines(make_host):
    def make(*engines, **settings):
        names = ",".join(engine.name for engine in engines)
        return make_host({"test": plugin(engines=engines)}, **{"engines": names} | settings)

    return make


@pytest.fixture(scope="session")
def cluster():
    """The PostgreSQL server that tests share. One that stops it starts it again."""
    with Cluster() as running:
        yield running


@pytest.fixture
def database_url(cluster):
    """An empty database, for the settings `store="postgres"` and `database_url`."""
    url = cluster.new_database()
    yield url
    cluster.start()
    cluster.drop_database(url)
