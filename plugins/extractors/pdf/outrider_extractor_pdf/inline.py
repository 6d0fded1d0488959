"""Write superscripts, subscripts, strikes and links into the text of a page's blocks."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from liteparse.types import LayoutBlock, LayoutCell

from .boxes import contains
from .spans import CONTEXT_CHARS, STRUCK, Span
from .tables import rows_of

_FORMULA = re.compile(r"\$(?=[^$\s])([^$]{0,200}?[\^_]\{[^$]{1,200})\$")
_SCRIPT = re.compile(r"([\^_])\{([^{}]*)\}")
_SYMBOLS = {r"\times": "×", r"\cdot": "·", r"\pm": "±", r"\approx": "≈", r"\sim": "~", r"\%": "%"}
_SYMBOL = re.compile(r"\s*(\\[a-z]+|\\%)\s*")
_MARKUP = re.compile(r"<(?=[A-Za-z/!])|(?<=\])\(")
_VISIBLE = re.compile(r"</?su[pb]>|([^\s*\\`\x02\ufffe])")
_PLAIN_FORMS = str.maketrans("−–—‐’‘“”", "----''\"\"")
_LINK_GAP = re.compile(r"[\s*-]*")


@dataclass
class _Mark:
    start: int
    end: int
    span: Span


def escape(text: str) -> str:
    """Keep a page's text from becoming a tag or a link."""
    return _MARKUP.sub(r"\\\g<0>", text)


def _plain_formula(formula: re.Match[str]) -> str:
    """liteparse writes 10⁶ as LaTeX. Only a formula that needs LaTeX keeps it."""

    def script(found: re.Match[str]) -> str:
        tag = "sup" if found[1] == "^" else "sub"
        return f"<{tag}>{found[2]}</{tag}>"

    text = _SYMBOL.sub(lambda found: f" {_SYMBOLS.get(found[1], found[1])} ", formula[1])
    text = _SCRIPT.sub(script, text).strip()
    return formula[0] if re.search(r"[\\{}]", text) else text


@cache
def _fold(character: str) -> str:
    return unicodedata.normalize("NFKC", character).translate(_PLAIN_FORMS)


def _key(text: str) -> tuple[str, list[int]]:
    """Return the characters on which PDFium and liteparse agree, and the offset of each."""
    visible = [(_fold(found[1]), found.start()) for found in _VISIBLE.finditer(text) if found[1]]
    return "".join(form for form, _ in visible), [at for form, at in visible for _ in form]


def _shared(one: str, other: str) -> int:
    """Count the characters with which both begin."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


class _Text:
    """The text of one block or cell, and the marks that it will get."""

    def __init__(self, owner: LayoutBlock | LayoutCell) -> None:
        self.owner = owner
        self.text = owner.text or ""
        self.key, self.offsets = _key(self.text)
        self.marks: dict[tuple[int, str], _Mark] = {}

    def find(self, span: Span) -> tuple[int, _Mark] | None:
        """Return the free place whose surroundings are most like those of `span`, with a score."""
        wanted, before, after = (_key(text)[0] for text in (span.text, span.before, span.after))
        best = None
        at = self.key.find(wanted) if wanted else -1
        while at >= 0:
            end = at + len(wanted)
            left = _shared(before[::-1], self.key[max(at - CONTEXT_CHARS, 0) : at][::-1])
            right = _shared(after, self.key[end : end + CONTEXT_CHARS])
            score = left + right + len(wanted)
            is_sure = score > 2 or score == len(self.key)
            is_free = (self.offsets[at], span.tag) not in self.marks
            if is_sure and is_free and (best is None or score > best[0]):
                best = score, _Mark(self.offsets[at], self.offsets[end - 1] + 1, span)
            at = self.key.find(wanted, at + 1)
        return best

    def _links(self) -> list[_Mark]:
        """Widen links to whole words, and join the parts of one that runs over several lines."""
        text = self.text
        links: list[_Mark] = []
        for mark in sorted((m for m in self.marks.values() if m.span.url), key=lambda m: m.start):
            while mark.start and _is_in_word(text, mark.start):
                mark.start -= 1
            while _is_in_word(text, mark.end):
                mark.end += 1
            last = links[-1] if links else None
            gap = text[last.end : mark.start] if last else ""
            if last and last.span.url == mark.span.url and _LINK_GAP.fullmatch(gap):
                last.end = max(last.end, mark.end)
            else:
                mark.start = max(mark.start, last.end if last else 0)
                mark.end = max(mark.start, mark.end)
                links.append(mark)
        return links

    def write(self) -> None:
        text = self.text
        inserts: defaultdict[int, str] = defaultdict(str)
        for mark in self.marks.values():
            tag = mark.span.tag
            if tag == STRUCK:
                inserts[mark.start] = f"~~{inserts[mark.start]}"
                inserts[mark.end] += "~~"
            elif tag and not text.endswith(("{", f"<{tag}>"), 0, mark.start):
                inserts[mark.start] += f"<{tag}>"
                inserts[mark.end] = f"</{tag}>{inserts[mark.end]}"
        for link in self._links():
            is_escaped = text.endswith("\\", 0, link.start)
            opening = "\\[" if is_escaped else "["
            inserts[link.start] = opening + inserts[link.start]
            inserts[link.end] += f"]({link.span.url})"
        cuts = [0, *sorted(inserts)]
        parts = [text[a:b] + inserts[b] for a, b in pairwise(cuts)]
        self.owner.text = "".join(parts) + text[cuts[-1] :]


def _is_in_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def mark_up(blocks: list[LayoutBlock], spans: list[Span]) -> None:
    owners: list[tuple[LayoutBlock, LayoutBlock | LayoutCell]] = []
    for block in blocks:
        owners += [(block, cell) for row in rows_of(block) for cell in row if cell.text]
        if block.text:
            owners.append((block, block))
    for _, owner in owners:
        owner.text = _FORMULA.sub(_plain_formula, escape(owner.text or ""))

    texts: dict[int, _Text] = {}
    for span in spans:
        near = [owner for _, owner in owners if contains(owner.bbox, span.x, span.y)]
        # A cell that was split from its neighbour has no box of its own.
        near = near or [owner for block, owner in owners if contains(block.bbox, span.x, span.y)]
        places = []
        for owner in near:
            if id(owner) not in texts:
                texts[id(owner)] = _Text(owner)
            if found := texts[id(owner)].find(span):
                places.append((*found, texts[id(owner)]))
        if places:
            _, mark, text = max(places, key=lambda place: place[0])
            text.marks[mark.start, span.tag] = mark
    for text in texts.values():
        text.write()
