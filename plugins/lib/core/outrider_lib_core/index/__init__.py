"""Stored pages: index them, search them, erase them."""

from .erasure import erase, erase_owner
from .indexer import Indexer, searched_scopes
from .retrieval import Match, Matches, by_keywords, by_meaning

__all__ = [
    "Indexer",
    "Match",
    "Matches",
    "by_keywords",
    "by_meaning",
    "erase",
    "erase_owner",
    "searched_scopes",
]
