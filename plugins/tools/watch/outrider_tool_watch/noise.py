"""Tell a change that is worth reading from one that is not. In doubt, it is worth reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from outrider import content_hash
from outrider_lib_core.evidence import plain

from .ages import DAY, HOUR, Age, parse_age
from .outline import MARKER, STATUS, swapped
from .slots import Slot, has_words, template_of

_NEVER_NEWS = ("signature", "tracking")
_REFRESHED = re.compile(r"\b(?:updated?|refreshed|checked|synced|generated)\b", re.I)
_TAG = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)?")
_MAX_LEARNT = 2000
_EXAMPLES = 5


@dataclass(frozen=True)
class _Line:
    text: str
    template: str
    slots: Sequence[Slot]
    marker: str


@dataclass
class Verdict:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    learnt: list[str] = field(default_factory=list)
    """The slots that have been seen to move, the latest last."""

    @property
    def changed(self) -> bool:
        return bool(self.added or self.removed)


def _with_sorted_tags(text: str) -> str:
    """Put a line such as "Tags: red, green, blue" in one order."""
    label, colon, rest = text.partition(": ")
    tags = re.split(r", | [·•] ", rest)
    are_tags = (_TAG.fullmatch(plain(tag)) and not STATUS.fullmatch(tag) for tag in tags)
    if len(set(tags)) == len(tags) > 2 and all(are_tags):
        return label + colon + ", ".join(sorted(tags))
    return text


def _lines(markdown: str, times: Sequence[float]) -> list[_Line]:
    lines, above = [], ""
    for raw in markdown.split("\n"):
        if not (text := MARKER.sub("", raw).rstrip()):
            continue
        template = template_of(_with_sorted_tags(text), above, times)
        marker = MARKER.match(raw)
        lines.append(_Line(text, template.text, template.slots, marker[0] if marker else ""))
        is_row = text.startswith("|")
        if (is_row and not above.startswith("|")) or (not is_row and has_words(text)):
            above = text[:200]
    return lines


def _by_template(lines: Sequence[_Line]) -> dict[str, list[_Line]]:
    groups = defaultdict(list)
    for line in lines:
        groups[line.template].append(line)
    return groups


def _only_in(lines: Sequence[_Line], others: Sequence[_Line]) -> list[_Line]:
    """Of lines with one template, return those whose values the others lack."""
    unmatched = Counter(tuple(line.slots) for line in others)
    found = []
    for line in lines:
        unmatched[tuple(line.slots)] -= 1
        if unmatched[tuple(line.slots)] < 0:
            found.append(line)
    return found


def _ages(line: _Line) -> list[Age]:
    return [parse_age(slot.value) for slot in line.slots if slot.kind == "age"]


def _slot_key(line: _Line, index: int) -> str:
    return content_hash(f"{index} {line.template}")[:12]


def _has_moved(was: Slot, slot: Slot) -> bool:
    if slot.kind == "age":
        return parse_age(slot.value).most <= parse_age(was.value).least
    return was != slot and slot.kind not in _NEVER_NEWS


def _moved_slots(before: _Line, after: _Line) -> list[str]:
    return [
        _slot_key(after, index)
        for index, (was, slot) in enumerate(zip(before.slots, after.slots, strict=True))
        if _has_moved(was, slot)
    ]


def _settled_slots(lines: Sequence[_Line]) -> set[str]:
    """Return the ages that have grown too old to be ones that fall back all the time."""
    settled = set()
    for line in lines:
        for index, slot in enumerate(line.slots):
            if slot.kind != "age":
                continue
            limit = DAY if _REFRESHED.search(line.template) else HOUR
            if parse_age(slot.value).least >= limit:
                settled.add(_slot_key(line, index))
    return settled


def weigh(old_text: str, new_text: str, learnt: Sequence[str], times: Sequence[float]) -> Verdict:
    """`times` are when the two texts were read, by which a clock without a label is known."""
    verdict = Verdict(learnt=list(learnt))
    if old_text == new_text:
        return verdict
    old, new = _lines(old_text, times), _lines(new_text, times)
    old_groups, new_groups = _by_template(old), _by_template(new)
    settled = _settled_slots(old)
    known, moved = set(learnt) - settled, []
    for template in old_groups | new_groups:
        were, are = old_groups.get(template, []), new_groups.get(template, [])
        gone, come = _only_in(were, are), _only_in(are, were)
        # Cards may have been shuffled, so the youngest is compared with the youngest.
        gone.sort(key=_ages)
        come.sort(key=_ages)
        for before, after in zip(gone, come, strict=False):
            slots = _moved_slots(before, after)
            moved += slots
            if known.issuperset(slots):
                verdict.ignored.append(after.text[:120])
            else:
                verdict.removed.append(before.text)
                verdict.added.append(after.text)
        verdict.removed += [line.text for line in gone[len(come) :]]
        verdict.added += [line.text for line in come[len(gone) :]]
    latest_first = [key for key in dict.fromkeys([*moved, *reversed(learnt)]) if key not in settled]
    verdict.learnt = latest_first[:_MAX_LEARNT][::-1]
    del verdict.ignored[_EXAMPLES:]
    orders = [[line.marker + line.template for line in side] for side in (old, new)]
    if not verdict.changed and orders[0] != orders[1]:
        verdict.added = verdict.removed = swapped(*orders)
        if not verdict.changed:
            verdict.ignored.append("the order of lines")
    return verdict
