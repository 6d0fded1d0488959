"""Tell a change that is worth reading from one that is not.

A line is a template with slots: its times, numbers and tokens. A slot that changed at two checks in a
row is noise. Words are never slots, and neither is money, a version, or a figure that a sentence states.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider import content_hash
from outrider_lib_core.evidence import plain

_NAMES = (
    r"(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
)
_DATE_PART = rf"(?:{_NAMES}|\d{{1,4}}(?:[-/.]\d{{1,4}}){{0,2}}(?:st|nd|rd|th)?)"
_SLOT = re.compile(
    r"(?P<age>\b(?:just now|(?:an?|\d+) ?(?:second|sec|minute|min|hour|hr|day|week|month|year"
    r"|[smhd])s? ago)\b)"
    rf"|(?P<clock>\b(?:{_DATE_PART}(?:[, ]+(?:at )?|T)){{0,4}}\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r"(?: ?[ap]m\b)?(?:Z|[+-]\d\d:?\d\d)?)"
    r"|(?P<token>(?<![\w.,-])(?=[\w-]{6})(?:[0-9a-f]{8,}(?:-[0-9a-f]{4,}){0,4}"
    r"|(?=[\w-]{0,200}?\d[\w-]{0,200}?[a-z])[\w-]+"
    r"|(?-i:(?=[\w-]{0,200}?[a-z]\d|(?:[\w-]{0,40}?[a-z][A-Z]){3})[\w-]+))(?![\w-]|[.,]\d))"
    r"|(?P<number>\w*\d(?:[.,]?\d)*\w*)",
    re.I | re.ASCII,
)
_CURRENCY = (
    r"(?:[$€£¥₹₽₩₺₿¢円元]|\b(?:usd|eur|gbp|jpy|chf|cad|aud|cny|inr|sek|nok|dkk|pln|btc|kr|zł|rs"
    r"|dollars?|euros?|pounds?|cents?)\b\.?)"
)
_MONEY_BEFORE, _MONEY_AFTER = (
    re.compile(rf"{_CURRENCY}[ *]*$", re.I),
    re.compile(rf"[ *]*(?:million |billion )?{_CURRENCY}", re.I),
)
_GLUED_MONEY = re.compile(r"(?:usd|eur|gbp|chf|kr)\d.*|.*\d(?:usd|eur|gbp|chf|kr)", re.I)
_VALUED = re.compile(
    r"\b(?:prices?|costs?|fees?|salary|balance|amount|preis|prix|precio|versions?|releases?|build|rev|revision)\b",
    re.I,
)
_COUNTED = re.compile(
    r"\b(?:views?|viewed|viewing|visit\w*|hits?|online|likes?|readers?|counter|served|rendered|generated|uptime|"
    r"token|nonce|session|trace|request ?(?:id|#|no\b|number)|id|timestamp|epoch|ms|seconds?)\b",
    re.I,
)
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)]) ")
_SENTENCE_WORDS = 4
_STREAK_TO_LEARN = 2
# A counter that has stood still for this many checks is an ordinary number again.
_CALM_TO_FORGET = 5
_EXAMPLES = 5


@dataclass(frozen=True)
class _Line:
    text: str
    template: str
    slots: tuple[tuple[str, str], ...]
    """The kind and the value of each."""


@dataclass
class Verdict:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    learnt: dict[str, int] = field(default_factory=dict)
    """For each slot that moves, 1 after one change; above that, the checks that it is trusted for."""


def _is_fact(found: re.Match[str], text: str, context: str) -> bool:
    start, end, value = *found.span(), found[0]
    before, after = text[max(start - 30, 0) : start], text[end : end + 30]
    if found.lastgroup in ("age", "clock"):
        return False
    if _MONEY_BEFORE.search(before) or _MONEY_AFTER.match(after) or _GLUED_MONEY.fullmatch(value):
        return True
    label = re.split(r"[|·;\d]", before)[-1]
    if _VALUED.search(f"{label} {context}") or re.match(r"v\d+\b|\d+\.\d+\.\d", value):
        return True
    if _COUNTED.search(f"{before} {after} {context}") or (
        found.lastgroup == "token" and not value.isdigit()
    ):
        return False
    is_sentence = len(text.split(maxsplit=_SENTENCE_WORDS)) > _SENTENCE_WORDS and "|" not in text
    return (
        "." in value
        or (is_sentence and not before.rstrip("* ").endswith(":"))
        or text.endswith((".", "!", "。"))
    )


def _parse(text: str, context: str) -> _Line:
    slots: list[tuple[str, str]] = []

    def hollow(found: re.Match[str]) -> str:
        if _is_fact(found, text, context):
            return found[0]
        slots.append((found.lastgroup or "", found[0]))
        return "\0"

    template = _SLOT.sub(hollow, text)
    # A line that is only a value belongs to the label before it.
    return _Line(
        text,
        template if re.search(r"[^\W\d]{2}", template) else f"{context}\n{template}",
        tuple(slots),
    )


def _lines(markdown: str) -> list[tuple[str, str]]:
    """Return each line in a form that ignores its place, with the label or table header over it."""
    lines: list[tuple[str, str]] = []
    label = ""
    for raw in markdown.split("\n"):
        if not (text := _MARKER.sub("", raw).rstrip()):
            continue
        parts = re.split(r", | [·•] ", text)
        if len(parts) > 2 and all(
            re.fullmatch(r"[^\W\d]+(?:[ -][^\W\d]+)?", plain(part).rpartition(": ")[2])
            for part in parts
        ):
            head, colon, parts[0] = parts[0].rpartition(": ")
            text = head + colon + ", ".join(sorted(parts))
        is_value = text.startswith("|") or len(re.findall(r"[^\W\d]{4,}", text)) == 0
        lines.append((text, label if is_value else ""))
        if not is_value or (text.startswith("|") and not label.startswith("|")):
            label = text[:200]
    return lines


def _swapped_values(old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]]) -> list[str]:
    """Two things that trade prices have not just moved: a value has new neighbours on both sides."""

    def pairs(lines: Sequence[tuple[str, str]], step: int) -> Counter[tuple[str, str]]:
        found: Counter[tuple[str, str]] = Counter()
        neighbour = ""
        for text, _ in lines[::step]:
            if (
                len(text.split()) <= _SENTENCE_WORDS
                and "|" not in text
                and re.search(rf"{_CURRENCY}|\d\.\d", text, re.I)
                and not _COUNTED.search(text)
                and len(re.findall(r"[^\W\d]{4,}", _VALUED.sub("", text))) == 0
            ):
                found[_SLOT.sub("", neighbour), text] += 1
            else:
                neighbour = text
        return found

    before, after = (pairs(new, step) - pairs(old, step) for step in (1, -1))
    return sorted({text for _, text in before} & {text for _, text in after})


def weigh(old_text: str, new_text: str, learnt: dict[str, int]) -> Verdict:
    old, new = _lines(old_text), _lines(new_text)
    verdict = Verdict(
        learnt={slot: left - 1 for slot, left in learnt.items() if left > _STREAK_TO_LEARN}
    )
    counts = Counter(text for text, _ in old), Counter(text for text, _ in new)
    sides: list[dict[str, list[_Line]]] = [defaultdict(list), defaultdict(list)]
    for lines, extra, side in zip(
        (old, new), (counts[0] - counts[1], counts[1] - counts[0]), sides, strict=True
    ):
        for text, context in lines:
            if extra[text] > 0:
                extra[text] -= 1
                line = _parse(text, context)
                side[line.template].append(line)
    for template in dict.fromkeys([*sides[0], *sides[1]]):
        gone, come = sides[0][template], sides[1][template]
        for place, (before, after) in enumerate(zip(gone, come, strict=False)):
            if _only_noise(before, after, place, learnt, verdict):
                verdict.ignored.append(after.text[:120])
            else:
                verdict.removed.append(before.text)
                verdict.added.append(after.text)
        verdict.removed += [line.text for line in gone[len(come) :]]
        verdict.added += [line.text for line in come[len(gone) :]]
    if not (verdict.added or verdict.removed):
        verdict.added = verdict.removed = _swapped_values(old, new)
    del verdict.ignored[_EXAMPLES:]
    if [text for text, _ in old if text in counts[1]] != [
        text for text, _ in new if text in counts[0]
    ] or (counts[0] == counts[1] and old_text != new_text):
        verdict.ignored += [] if verdict.added or verdict.removed else ["the order of lines"]
    return verdict


def _only_noise(
    before: _Line, after: _Line, place: int, learnt: dict[str, int], verdict: Verdict
) -> bool:
    quiet = True
    for index, ((_, was), (kind, value)) in enumerate(zip(before.slots, after.slots, strict=True)):
        if was != value and kind != "age":
            slot = content_hash(f"{place} {index} {after.template}")[:12]
            trusted_for = 1000 if kind == "clock" else _CALM_TO_FORGET
            verdict.learnt[slot] = _STREAK_TO_LEARN + trusted_for if slot in learnt else 1
            quiet = quiet and slot in learnt
    return quiet
