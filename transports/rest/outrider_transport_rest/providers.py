"""The routes with which the admin adds, orders, tests and removes search providers."""

from outrider import Host, Json
from outrider.schema import array, flag, integer, nullable, record, text
from outrider_lib_core.engines import providers

from .operations import Operation

_HEALTH = record(state=text(), message=text(), failures=integer(), resting_for=integer())
_LISTING = record(
    id=text("After adding, the new provider's."),
    providers=array(
        record(id=text(), engine=text(), url=text(), health=_HEALTH), "In the order asked."
    ),
    engines=array(record(id=text(), lacks=nullable(text()), health=_HEALTH)),
)
_NEW = record(engine=text(default="searxng"), url=text("The address of an instance."))
_PLACE = record(position=integer("From 0.", minimum=0, maximum=100)) | {"required": ["position"]}
_OUTCOME = record(ok=flag(), results=integer(), latency_ms=integer(), message=text(), hint=text())


def provider_operations(host: Host) -> list[Operation]:
    async def listing(name: str, body: Json) -> Json:
        return await providers.listing(host)

    async def add(name: str, body: Json) -> Json:
        added = await providers.add(host, body["engine"].strip().lower(), body.get("url", ""))
        return {"id": added} | await providers.listing(host)

    async def move(name: str, body: Json) -> Json:
        await providers.move(host, name, body["position"])
        return await providers.listing(host)

    async def remove(name: str, body: Json) -> Json:
        await providers.remove(host, name)
        return await providers.listing(host)

    async def test(name: str, body: Json) -> Json:
        return await providers.test(host, name)

    every, single = "/providers", "/providers/{id}"
    return [
        Operation("GET", every, "list_providers", "Show health and order.", listing, _LISTING),
        Operation("POST", every, "add_provider", "Add a provider.", add, _LISTING, _NEW, 201),
        Operation("PATCH", single, "move_provider", "Move a provider.", move, _LISTING, _PLACE),
        Operation("DELETE", single, "remove_provider", "Remove a provider.", remove, _LISTING),
        Operation("POST", f"{single}/test", "test_provider", "Try a query.", test, _OUTCOME),
    ]
