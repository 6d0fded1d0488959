"""Channels, and the admin's defaults for new ones, in the store."""

import re
import secrets
import time

from outrider import Host, Json, OutriderError, content_hash, invalid, prepare
from outrider.schema import array, choice, flag, integer, record, text

OWNER, KIND, PACE = "*", "channel", "channel_pace"
TOKEN_PREFIX = "outrider_channel_"
_ID = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
_ID_RULE = (
    "Use up to 64 letters (A to Z), digits, dots, dashes and underscores, "
    "and begin with a letter or a digit."
)
_LIMIT = integer("Calls a minute that use the web; 0 for no limit.", minimum=0, maximum=100_000)


def categories(host: Host) -> list[str]:
    return list(dict.fromkeys(tool.category for tool in host.tools.values()))


def _tools(host: Host) -> Json:
    return array(choice(categories(host)), "The categories that are switched on.")


def _switches(host: Host) -> Json:
    names = choice(categories(host))
    return {
        "switch_on": array(names, "Categories to switch on; the others stay as they are."),
        "switch_off": array(names, "Categories to switch off; the others stay as they are."),
    }


def _merged(old: Json, fields: Json, tools_field: str) -> Json:
    """Switches apply to what is stored, so that two writers do not undo each other."""
    new = old | fields
    on, off = new.pop("switch_on", []), new.pop("switch_off", [])
    tools = dict.fromkeys([*new[tools_field], *on])
    return new | {tools_field: [name for name in tools if name not in off]}


def settings_schema(host: Host) -> Json:
    return record(default_tools=_tools(host), **_switches(host), web_tools_rate_limit=_LIMIT)


def change_schema(host: Host) -> Json:
    token = flag("True issues a new token, which is shown once; false revokes it.")
    return record(tools=_tools(host), **_switches(host), web_tools_rate_limit=_LIMIT, token=token)


def creation_schema(host: Host) -> Json:
    return record(id=text(_ID_RULE), **change_schema(host)["properties"]) | {"required": ["id"]}


async def defaults(host: Host) -> Json:
    usual = {"default_tools": categories(host), "web_tools_rate_limit": 5}
    saved = await host.store.records.get(OWNER, "settings", "channels") or {}
    return usual | saved | {"categories": categories(host)}


async def change_defaults(host: Host, given: Json) -> Json:
    fields = prepare(settings_schema(host), given)

    def apply(old: Json | None) -> Json:
        saved = old or {}
        if not fields.keys() & _switches(host).keys():
            # Until they are chosen, the defaults take in a new plugin's category.
            return saved | fields
        return _merged({"default_tools": categories(host)} | saved, fields, "default_tools")

    await host.store.records.update(OWNER, "settings", "channels", apply)
    return await defaults(host)


def shown(channel: Json) -> Json:
    names = ("id", "tools", "web_tools_rate_limit", "created_at")
    return {name: channel[name] for name in names} | {"has_token": bool(channel["token_hash"])}


def _missing(name: str) -> OutriderError:
    hint = "Create it with `outrider channel create` or POST /channels."
    return OutriderError("not_found", f"There is no channel {name[:64]!r}.", hint, status=404)


async def find(host: Host, name: str) -> Json:
    if re.fullmatch(_ID, name) and (found := await host.store.records.get(OWNER, KIND, name)):
        return found
    raise _missing(name)


async def listing(host: Host) -> list[Json]:
    return [shown(channel) for channel in await host.store.records.values(OWNER, KIND)]


def _changed(channel: Json, fields: Json, token: str) -> Json:
    plain = {name: value for name, value in fields.items() if name != "token"}
    channel = _merged(channel, plain, "tools")
    if "token" in fields:
        channel["token_hash"] = token and content_hash(token)
    if token and not channel["owner"]:
        # Unique, so that a later channel of the same name inherits nothing.
        channel["owner"] = f"{channel['id']}:{secrets.token_hex(8)}"
    return channel


async def _save(host: Host, name: str, fields: Json, new: Json | None) -> Json:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32) if fields.get("token") else ""

    def apply(old: Json | None) -> Json:
        if old and new:
            message = f"The channel {name!r} exists already."
            raise OutriderError(
                "conflict", message, "Change it, or choose another name.", status=409
            )
        if not (channel := old or new):
            raise _missing(name)
        return _changed(channel, fields, token)

    saved = await host.store.records.update(OWNER, KIND, name, apply)
    return shown(saved or {}) | ({"token": token} if token else {})


async def create(host: Host, given: Json) -> Json:
    fields, usual = prepare(creation_schema(host), given), await defaults(host)
    if not re.fullmatch(_ID, fields["id"]):
        raise invalid(f"{fields['id'][:80]!r} cannot be a channel's name.", _ID_RULE)
    new = {
        "tools": usual["default_tools"],
        "web_tools_rate_limit": usual["web_tools_rate_limit"],
        "created_at": round(1000 * time.time()),
        "token_hash": "",
        "owner": "",
    }
    return await _save(host, fields["id"], fields, new)


async def change(host: Host, name: str, given: Json) -> Json:
    return await _save(host, name, prepare(change_schema(host), given), None)
