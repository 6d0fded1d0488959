"""Channels: stored profiles that choose a caller's tools, pace and data."""

from argparse import ArgumentParser
from functools import partial

from outrider import Command, Host, Policy, Worker, hookimpl, lazy


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["list", "create", "set", "delete"])
    parser.add_argument("id", nargs="?")
    parser.add_argument("--tools", help="the categories to switch on, such as web,kb")
    parser.add_argument("--web-tools-rate-limit", help="web calls a minute; 0 for no limit")


@hookimpl
def policies(host: Host) -> list[Policy]:
    from .policy import ChannelPolicy

    return [ChannelPolicy(host)]


@hookimpl
def workers(host: Host) -> list[Worker]:
    sweep = partial(lazy("outrider_policy_channels.deletion:keep_sweeping"), host)
    return [Worker("channels", sweep)]


@hookimpl
def commands(host: Host) -> list[Command]:
    run = partial(lazy("outrider_policy_channels.command:run"), host)
    return [Command("channel", "List, create, change or delete channels.", run, _flags, 80)]
