"""Outrider: the web for AI agents. These names are all that a plugin may import."""

from . import schema
from ._api import Outrider, SyncOutrider
from ._arguments import nearest, prepare
from ._budget import Cut, compact, count_tokens, drop, fit, shorten
from ._commands import parse_command, report_error, usage
from ._contracts.engine import Engine, EngineError, Hit, Query, Send
from ._contracts.models import LLM, Embedder, LocalModel, Ranker
from ._contracts.page import Document, Extractor, FetchTier, View, Visit
from ._contracts.part import Part, Worker
from ._contracts.policy import Grant, Policy
from ._contracts.store import Filter, Match, Page, Scope, Store, content_hash
from ._contracts.tool import Output, Tool, lazy
from ._contracts.transport import Command, Transport
from ._errors import ConnectionDroppedError, Json, OutriderError, first_error, invalid
from ._guard import Guard, Route
from ._hooks import hookimpl
from ._host import VERSION, Call, Host, Progress
from ._network import require_network
from ._proxies import (
    proxy_address,
    proxy_error,
    proxy_refused,
    proxy_unreachable,
)
from ._settings import CONTACT, KERNEL_SETTINGS, Setting, Settings, bad_setting, setting_name
from ._terminal import printable
from ._tls import tls_context
from ._urls import clean_url, host_of, join_url, origin_of, split_credentials
from ._wire import Reply, Request, http_date

__all__ = [
    "CONTACT",
    "KERNEL_SETTINGS",
    "LLM",
    "VERSION",
    "Call",
    "Command",
    "ConnectionDroppedError",
    "Cut",
    "Document",
    "Embedder",
    "Engine",
    "EngineError",
    "Extractor",
    "FetchTier",
    "Filter",
    "Grant",
    "Guard",
    "Hit",
    "Host",
    "Json",
    "LocalModel",
    "Match",
    "Output",
    "Outrider",
    "OutriderError",
    "Page",
    "Part",
    "Policy",
    "Progress",
    "Query",
    "Ranker",
    "Reply",
    "Request",
    "Route",
    "Scope",
    "Send",
    "Setting",
    "Settings",
    "Store",
    "SyncOutrider",
    "Tool",
    "Transport",
    "View",
    "Visit",
    "Worker",
    "bad_setting",
    "clean_url",
    "compact",
    "content_hash",
    "count_tokens",
    "drop",
    "first_error",
    "fit",
    "hookimpl",
    "host_of",
    "http_date",
    "invalid",
    "join_url",
    "lazy",
    "nearest",
    "origin_of",
    "parse_command",
    "prepare",
    "printable",
    "proxy_address",
    "proxy_error",
    "proxy_refused",
    "proxy_unreachable",
    "report_error",
    "require_network",
    "schema",
    "setting_name",
    "shorten",
    "split_credentials",
    "tls_context",
    "usage",
]
