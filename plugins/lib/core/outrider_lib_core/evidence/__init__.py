"""From pages to evidence: terms, passages, ranking and citations."""

from .keywords import Bm25, best_span, bm25, fuse
from .passages import Passage, headings, paragraph_end, passages, plain, sentences
from .quotes import (
    CLIP_BEST_QUOTE,
    citation_id,
    cite,
    citing,
    evidence_item,
    fewer_quotes,
    quote_link,
    to_tags,
)
from .ranking import Ranked, Ranking, rank
from .terms import is_english, names_in, query_terms, telling_words, terms
from .verdicts import judge

__all__ = [
    "CLIP_BEST_QUOTE",
    "Bm25",
    "Passage",
    "Ranked",
    "Ranking",
    "best_span",
    "bm25",
    "citation_id",
    "cite",
    "citing",
    "evidence_item",
    "fewer_quotes",
    "fuse",
    "headings",
    "is_english",
    "judge",
    "names_in",
    "paragraph_end",
    "passages",
    "plain",
    "query_terms",
    "quote_link",
    "rank",
    "sentences",
    "telling_words",
    "terms",
    "to_tags",
]
