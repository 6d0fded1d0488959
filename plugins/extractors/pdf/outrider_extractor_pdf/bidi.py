"""Read right-to-left text from where its letters stand.

liteparse misplaces the numbers, brackets and Latin words in it, and turns ligatures round.
"""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from liteparse.types import LayoutBlock, LayoutCell, TextItem

from .boxes import contains, lines_in
from .spans import Characters, Letter
from .tables import rows_of

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LATIN = "A-Za-z\u00c0-\u052f"
# Latin words run on over spaces; numbers alone do not.
_LEFT_TO_RIGHT = re.compile(
    rf"[{_LATIN}](?:[ -'*-~{_LATIN}]*[0-9{_LATIN}])?|[$€£]?\d+(?:[.,:/-]\d+)*%?"
)
_MIRRORED = str.maketrans("()[]", ")(][")
_SPACE = 0.15
_LAM = "\u0644"


def is_right_to_left(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) / 2


def _line(letters: list[Letter]) -> str:
    # The letters of a ligature share a box, and lam comes first in it.
    letters.sort(key=lambda letter: (round(letter.left, 1), letter.text == _LAM))
    visual = letters[0].text
    for last, letter in pairwise(letters):
        if letter.left - last.right > _SPACE * letter.height:
            visual += " "
        visual += letter.text
    return _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], visual)[::-1]


def _text(letters: list[Letter]) -> str:
    lines: list[list[Letter]] = []
    for letter in sorted(letters, key=lambda letter: letter.y):
        if lines and letter.y - lines[-1][0].y < letter.height / 2:
            lines[-1].append(letter)
        else:
            lines.append([letter])
    text = " ".join(map(_line, lines))
    # Some files name a bracket by its shape, and others by its meaning.
    first = re.search(r"[()\[\]]", text)
    return text.translate(_MIRRORED) if first and first[0] in ")]" else text


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def correct_direction(
    blocks: list[LayoutBlock], characters: Characters, items: list[TextItem]
) -> None:
    if not _RIGHT_TO_LEFT.search(characters.text):
        return
    letters = characters.letters()
    owners: list[LayoutBlock | LayoutCell] = [*blocks]
    owners += [cell for block in blocks for row in rows_of(block) for cell in row]
    for owner in owners:
        old = owner.text or ""
        # A vowel point has no place of its own in the line.
        if not is_right_to_left(old) or any(map(unicodedata.combining, old)):
            continue
        text = _text([n for n in letters if contains(owner.bbox, (n.left + n.right) / 2, n.y)])
        inside = (item.text for line in lines_in(owner.bbox, items) for item in line)
        # liteparse may have put a piece of the line into another block.
        strays = [piece for piece in inside if is_right_to_left(piece) and piece not in old]
        if _letters(text) == _letters(old):
            owner.text = text
        elif _letters(text) == _letters(old + "".join(strays)):
            owner.text = text
            for piece in strays:
                _remove(piece, [block for block in blocks if block is not owner])


def _remove(piece: str, blocks: list[LayoutBlock]) -> None:
    for block in blocks:
        if piece in (block.text or "").split():
            block.text = f" {block.text} ".replace(f" {piece} ", " ", 1).strip()
            return
