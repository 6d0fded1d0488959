"""From ranked passages to an answer made of cited sentences."""

from .choosing import best_sentences, is_answer, said, without_repeats
from .fields import Form
from .writing import Answer, Cited, answer_from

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
