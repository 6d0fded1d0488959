"""Schemathesis on every route: `uv run --with schemathesis tests/benchmarks/openapi_fuzz.py [EXAMPLES]`.

The server's guard is replaced by one that admits a single loopback port, so whatever address is
generated, no other socket is opened.
"""

import socket
import sys
import tempfile
from collections import Counter
from pathlib import Path

import anyio
import harness  # noqa: F401
import schemathesis
import uvicorn
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from outrider import OutriderError
from outrider.testing import Web, article, loopback_host
from outrider_policy_channels import records
from outrider_transport_server.app import application
from support import publish_manual, searxng

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
statuses, faults = Counter(), {}


def steer(case, url, turn):
    """Most generated addresses are refused at once; a real one takes the call further."""
    case.headers.pop("X-Outrider-Channel", None) if turn % 10 else None
    if "id" in case.path_parameters and turn % 2:
        case.path_parameters["id"] = "chat"
    if isinstance(body := case.body, dict) and turn % 4:
        for holder in (body, body.get("old"), body.get("new")):
            if isinstance(holder, dict) and "url" in holder:
                holder["url"] = url
        for name in (
            "actions",
            "screenshot",
            "search_engines",
            "include_domains",
            "notification",
            "use_auth",
        ):
            body.pop(name, None)


def fuzz(address, url):
    schema = schemathesis.openapi.from_url(f"{address}/openapi.json")
    for found in schema.get_all_operations():
        operation = found.ok()
        for mode in schemathesis.GenerationMode:

            @settings(
                max_examples=int(sys.argv[1]) if sys.argv[1:] else 100,
                deadline=None,
                database=None,
                derandomize=True,
                suppress_health_check=list(HealthCheck),
                phases=[Phase.generate],
            )
            @given(operation.as_strategy(generation_mode=mode))
            def attempt(case):
                steer(case, url, statuses.total())
                response = case.call(timeout=120)
                statuses[response.status_code] += 1
                try:
                    case.validate_response(response, checks=CHECKS)
                except schemathesis.errors.FailureGroup as error:
                    faults.setdefault(
                        (case.operation.label, response.status_code, response.text[:150]),
                        (str(case.body)[:400], str(error.exceptions[0])[:300]),
                    )

            if mode.is_positive or operation.body:
                attempt()


async def main():
    with (
        Web() as web,
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        url = publish_manual(web)
        web.add("/search", searxng(web))
        web.add("*", article("Other", "Any other page of this site."))
        host = loopback_host(
            Path(folder), engines="searxng", searxng_url=web.origin, log_level="error"
        )

        async def only_our_web(name, port, *, trusted=False):
            if f"http://{name}:{port}" != web.origin:
                raise OutriderError(
                    "ssrf_private_target", "Refused.", "Use the test web.", status=400
                )
            return [name]

        host.guard.resolve = only_our_web
        host.engines = {"searxng": host.engines["searxng"]}
        async with host, application(host) as app, anyio.create_task_group() as group:
            await records.create(host, {"id": "chat"})
            server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="error"))
            group.start_soon(server.serve, [listener])
            await anyio.to_thread.run_sync(
                fuzz, f"http://127.0.0.1:{listener.getsockname()[1]}", url
            )
            server.should_exit = True
    print(f"{statuses.total()} requests: {dict(statuses)}; {len(faults)} faults")
    for fault in faults.items():
        print(*fault, sep="\n    ")


if __name__ == "__main__":
    anyio.run(main)
