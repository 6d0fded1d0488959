"""From pages to evidence: terms, passages, ranking and citations."""

from .citing import (
    CITATION,
    CLIP_BEST_QUOTE,
    EVIDENCE,
    citation_id,
    cite,
    evidence_item,
    fewer_quotes,
    quote_link,
    to_tags,
)
from .keywords import best_span, bm25, fuse
from .passages import Passage, headings, passages, plain, sentences
from .ranking import Ranked, Ranking, rank
from .terms import is_english, query_terms, terms

__all__ = [
    "CITATION",
    "CLIP_BEST_QUOTE",
    "EVIDENCE",
    "Passage",
    "Ranked",
    "Ranking",
    "best_span",
    "bm25",
    "citation_id",
    "cite",
    "evidence_item",
    "fewer_quotes",
    "fuse",
    "headings",
    "is_english",
    "passages",
    "plain",
    "query_terms",
    "quote_link",
    "rank",
    "sentences",
    "terms",
    "to_tags",
]
