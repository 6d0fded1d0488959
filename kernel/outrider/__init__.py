"""Outrider: the web for AI agents. These names are all that a plugin may import."""

from . import schema
from ._api import Outrider
from ._arguments import nearest
from ._budget import Cut, compact, count_tokens, drop, fit, shorten
from ._contracts.engine import Engine, EngineError, Hit, Query, Send
from ._contracts.models import LLM, Embedder, LocalModel, Ranker
from ._contracts.page import Document, Extractor, FetchTier, View, Visit
from ._contracts.part import Part, Worker
from ._contracts.store import Filter, Match, Page, Shelf, Store, content_hash
from ._contracts.tool import Output, Tool, lazy
from ._contracts.transport import Command, Transport
from ._errors import Json, OutriderError, first_error, invalid
from ._guard import Guard
from ._hooks import hookimpl
from ._host import VERSION, Call, Host, Progress
from ._settings import KERNEL_SETTINGS, Setting, Settings, bad_setting
from ._terminal import printable
from ._urls import clean_url, host_of, join_url, origin_of, split_credentials
from ._wire import Reply, Request, http_date

__all__ = [
    "KERNEL_SETTINGS",
    "LLM",
    "VERSION",
    "Call",
    "Command",
    "Cut",
    "Document",
    "Embedder",
    "Engine",
    "EngineError",
    "Extractor",
    "FetchTier",
    "Filter",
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
    "Progress",
    "Query",
    "Ranker",
    "Reply",
    "Request",
    "Send",
    "Setting",
    "Settings",
    "Shelf",
    "Store",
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
    "printable",
    "schema",
    "shorten",
    "split_credentials",
]
