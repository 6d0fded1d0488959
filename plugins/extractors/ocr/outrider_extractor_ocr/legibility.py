"""Tell the lines that the model read from those that it made up.

It skips the letters that it does not know, and stays confident. So its score alone is not enough.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from .layout import Line

UNREADABLE = "[unreadable]"
_MIN_SCORE, _SURE_SCORE = 0.8, 0.95
# Print has about two Latin letters in a stretch as long as the line is high.
_MIN_DENSITY = 1.1
_MIN_ASPECT = 2.5
_FOREIGN_SHARE = 0.3
_SURE_LETTERS = 20
# The model has no accented Greek letters, and few of the Vietnamese ones.
_GREEK = re.compile("[α-ω]")
_MIN_GREEK_LETTERS = 6
_VIETNAMESE = re.compile(r"[ươ]|\b(?:và|không|các|này)\b", re.I)
_VIETNAMESE_SHARE = 0.25
_FORM_LABEL = re.compile(r"[:_…]$|\.\.\.|__")


def _letters(text: str) -> int:
    """A Chinese or Japanese character is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if c != " ")


def _is_long(line: Line) -> bool:
    return line.width > _MIN_ASPECT * line.height


def _is_legible(line: Line) -> bool:
    letters, greek = _letters(line.text), len(_GREEK.findall(line.text))
    if not letters or line.score < _MIN_SCORE or greek >= max(_MIN_GREEK_LETTERS, letters / 2):
        return False
    if not _is_long(line) or _FORM_LABEL.search(line.text):
        return True
    # Capitals are wide, and in a heading often spaced out.
    density = _MIN_DENSITY / 2 if line.text.isupper() and line.score > _SURE_SCORE else _MIN_DENSITY
    return letters >= density * line.width / line.height


def _is_sure(line: Line) -> bool:
    return _is_legible(line) and line.score > _SURE_SCORE and _letters(line.text) >= _SURE_LETTERS


def _is_speck(line: Line, legible: Sequence[Line]) -> bool:
    """A short mark that stands in a row of text may be a value, and must not vanish."""
    if _is_long(line) or _is_legible(line):
        return False
    return not any(c.isalnum() for c in line.text) or not any(
        abs(line.middle - other.middle) < other.height / 2 < line.height for other in legible
    )


def vet(lines: Sequence[Line]) -> list[Line]:
    """Put `UNREADABLE` in place of what cannot be trusted, and drop specks."""
    legible = [line for line in lines if _is_legible(line)]
    lines = [line for line in lines if not _is_speck(line, legible)]
    vietnamese = sum(line.width for line in lines if _VIETNAMESE.search(line.text))
    illegible = sum(line.width for line in lines if not _is_legible(line))
    total = sum(line.width for line in lines)
    if vietnamese > _VIETNAMESE_SHARE * total:
        return [replace(line, text=UNREADABLE) for line in lines]
    # On a page in another script, a short line such as "Сумма" passes for Latin "Cymma".
    is_trusted = _is_sure if illegible > _FOREIGN_SHARE * total else _is_legible
    return [line if is_trusted(line) else replace(line, text=UNREADABLE) for line in lines]
