"""Lines to markdown: paragraphs, headings by size, and no running headers."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from .layout import Line

_BULLET = re.compile(r"[•◦▪●‣\uf0b7] *")
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.? ")
_HEADING_CHARS = 120
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop what stands at the top or bottom of most pages, the same but for a page number."""

    def edges(number: int, page: list[Line]) -> dict[int, tuple[str, int]]:
        outer = (
            [pick(page, key=lambda line: line.y) for pick in (min, max)] if len(page) > 2 else []
        )
        numbers = rf"^\d+$|(?<!\d){number}(?!\d)"
        return {id(n): (re.sub(numbers, "#", n.text), round(n.y / 5)) for n in outer}

    found = [edges(number, page) for number, page in enumerate(pages, 1)]
    counts = Counter(key for keys in found for key in set(keys.values()))
    running = {key for key, count in counts.items() if count >= max(3, len(pages) / 2)}
    return [
        [line for line in page if keys.get(id(line)) not in running]
        for page, keys in zip(pages, found, strict=True)
    ]


def _paragraphs(page: list[Line]) -> list[list[Line]]:
    steps = [(a.y - b.y) / max(b.size, 1) for a, b in pairwise(page) if a.y > b.y]
    usual = min(median(steps), 2.1) if steps else 1.2
    found: list[list[Line]] = []
    for line in page:
        last = found[-1][-1] if found else None
        if (
            last is None
            or (last.size, last.bold) != (line.size, line.bold)
            or _BULLET.match(line.text)
        ):
            found.append([line])
            continue
        step = (last.y - line.y) / max(line.size, 1)
        ended = last.text.endswith((".", "!", "?", ":"))
        indented = line.left - last.left > 0.8 * line.size
        if step > 1.25 * usual or (ended and (step < 0 or indented)):
            found.append([line])
        else:
            found[-1].append(line)
    return found


def _text(paragraph: list[Line]) -> str:
    is_table = any(" | " in line.text for line in paragraph)
    text = ("\n" if is_table else " ").join(line.text for line in paragraph)
    # Only a word that goes on in lower case was split by the typesetter.
    text = re.sub(r"(?<=[a-z])\xad\s(?=[a-z])", "", text)
    return re.sub(r"\xad\s?", "-", text).translate(_LIGATURES)


def to_markdown(pages: list[list[Line]]) -> tuple[str, str]:
    """Return the markdown, and its first and largest heading."""
    pages = _without_running_lines(pages)
    chars: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        chars[line.size] += len(line.text)
    body = chars.most_common(1)[0][0]
    larger = sorted((size for size in chars if size >= 1.12 * body), reverse=True)
    parts, title = [], (0.0, "")
    for number, page in enumerate(pages, 1):
        parts.append(f"[Page {number}]" if page else f"[Page {number} has no text]")
        for paragraph in _paragraphs(page):
            first, text = paragraph[0], _text(paragraph)
            stands_out = first.size in larger or (first.bold and _NUMBERED.match(text))
            if stands_out and len(text) <= _HEADING_CHARS and re.search(r"[^\W\d]{2}", text):
                level = min(sum(size > first.size for size in larger) + 1, 4)
                parts.append(f"{'#' * level} {' '.join(text.split())}")
                title = (first.size, text) if number == 1 and first.size > title[0] else title
            elif bullet := _BULLET.match(text):
                parts.append(f"- {text[bullet.end() :]}")
            else:
                parts.append(re.sub(r"^(?=#|```)", r"\\", text, flags=re.M))
    return "\n\n".join(parts), title[1]
