"""From ranked passages to an answer made of cited sentences."""

from .answer import Answer, Cited, answer_from
from .fields import Form
from .selection import best_sentences, is_answer, said, without_repeats

__all__ = [
    "Answer",
    "Cited",
    "Form",
    "answer_from",
    "best_sentences",
    "is_answer",
    "said",
    "without_repeats",
]
