"""The routes for channels, and for the defaults that new ones inherit."""

from functools import partial

from outrider import Host, Json, invalid
from outrider.schema import array, flag, integer, record, text, texts
from outrider_policy_channels import deletion, records, usage
from outrider_transport_server.gate import admin_token

from .operations import Operation

_CHANNEL = record(
    id=text(),
    tools=texts(),
    web_tools_rate_limit=integer(),
    has_token=flag(),
    token=text("Shown once, when it is issued."),
    created_at=integer("Milliseconds since 1970."),
)
_USAGE = record(
    has_own_data=flag("False until its first token: the figures are then the user's, and stay."),
    pages=integer(),
    snapshots=integer(),
    bytes=integer("Of the snapshots' markdown."),
    watches=integer(),
    jobs=integer(),
    channel_watches=integer("Those of the watches that were made through this channel."),
)
_SETTINGS = record(default_tools=texts(), web_tools_rate_limit=integer(), categories=texts())


def channel_operations(host: Host) -> list[Operation]:
    def checked(body: Json) -> Json:
        if body.get("token") and not admin_token(host):
            message = "Without a token of the server's own, anyone could act as the admin."
            raise invalid(message, "Run `outrider config set api_token TOKEN`, and restart it.")
        return body

    async def one(name: str) -> Json:
        return records.shown(await records.find(host, name))

    async def own(name: str) -> list[Json]:
        return [await one(name)]

    async def delete(name: str, body: Json) -> Json:
        await deletion.delete(host, name)
        return {"deleted": name}

    every = partial(Operation, path="/channels")
    single = partial(Operation, path="/channels/{id}")
    settings = partial(Operation, path="/settings", reply=_SETTINGS)
    return [
        every(
            "GET",
            name="list_channels",
            summary="List the channels.",
            run=lambda *_: records.listing(host),
            reply=array(_CHANNEL),
            for_holder=own,
        ),
        every(
            "POST",
            name="create_channel",
            summary="Create a channel.",
            run=lambda _, body: records.create(host, checked(body)),
            reply=_CHANNEL,
            body=records.creation_schema(host),
            status=201,
        ),
        single(
            "GET",
            name="get_channel",
            summary="Show a channel.",
            run=lambda name, _: one(name),
            reply=_CHANNEL,
            for_holder=one,
        ),
        single(
            "PATCH",
            name="change_channel",
            summary="Change a channel.",
            run=lambda name, body: records.change(host, name, checked(body)),
            reply=_CHANNEL,
            body=records.change_schema(host),
        ),
        single(
            "DELETE",
            name="delete_channel",
            summary="Delete a channel, and the pages and watches that it owns.",
            run=delete,
            reply=record(deleted=text()),
        ),
        Operation(
            "GET",
            "/channels/{id}/usage",
            name="get_channel_usage",
            summary="Count the pages, watches and jobs that a channel sees.",
            run=lambda name, _: usage.of_channel(host, name),
            reply=_USAGE,
        ),
        settings(
            "GET",
            name="get_settings",
            summary="Show what new channels inherit.",
            run=lambda *_: records.defaults(host),
        ),
        settings(
            "PATCH",
            name="change_settings",
            summary="Change what new channels inherit.",
            run=lambda _, body: records.change_defaults(host, body),
            body=records.settings_schema(host),
        ),
    ]
