"""From ranked passages to an answer made of cited sentences."""

from .answer import Cited, CitedAnswer, answer_from
from .fields import Form
from .selection import best_sentences, is_answer, quote_text, without_repeats

__all__ = [
    "Cited",
    "CitedAnswer",
    "Form",
    "answer_from",
    "best_sentences",
    "is_answer",
    "quote_text",
    "without_repeats",
]
