"""From pages to evidence: terms, passages, ranking and citations."""

from .keywords import Bm25, best_span, bm25, fuse
from .languages import UNKNOWN_LANGUAGE, language_of
from .models import Scores, cosines, model_failure, reads, rerank
from .passages import Passage, headings, paragraph_end, passages, plain, sentences
from .quotes import (
    CLIP_BEST_QUOTE,
    citation_fields,
    citation_id,
    cite,
    evidence_item,
    fewer_quotes,
    quote_link,
    to_tags,
)
from .ranking import Ranked, Ranking, rank
from .terms import names_in, query_terms, telling_words, terms
from .verdicts import judge

__all__ = [
    "CLIP_BEST_QUOTE",
    "UNKNOWN_LANGUAGE",
    "Bm25",
    "Passage",
    "Ranked",
    "Ranking",
    "Scores",
    "best_span",
    "bm25",
    "citation_fields",
    "citation_id",
    "cite",
    "cosines",
    "evidence_item",
    "fewer_quotes",
    "fuse",
    "headings",
    "judge",
    "language_of",
    "model_failure",
    "names_in",
    "paragraph_end",
    "passages",
    "plain",
    "query_terms",
    "quote_link",
    "rank",
    "reads",
    "rerank",
    "sentences",
    "telling_words",
    "terms",
    "to_tags",
]
