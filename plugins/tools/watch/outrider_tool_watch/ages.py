"""Ages such as "5 minutes ago". One that grows is no news; one that falls back tells of an event."""

import re
from dataclasses import dataclass

HOUR, DAY = 3600, 86400
# In the order of matching, so that "mo" comes before "m".
_UNITS = {"mo": 30 * DAY, "s": 1, "m": 60, "h": HOUR, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_UNIT = r"second|sec|minute|min|hour|hr|day|week|wk|month|mo|year|yr|[smhdwy]"
# "Closed today" and "sales last week" are facts.
_AFTER_VERB = r"(?:(?<=posted )|(?<=updated )|(?<=published )|(?<=edited ))"
AGE = (
    r"\b(?:just now|yesterday|(?:a |a few )?(?:moment|second)s? ago"
    rf"|{_AFTER_VERB}(?:today|last (?:week|month|year))"
    rf"|(?:(?:about|over|almost|less than) )?(?:an? |\d{{1,9}} ?)(?:{_UNIT})s? ago)\b"
)
_COUNTED = re.compile(rf"(?:(\d+) ?|\b(?:an?|last) )({_UNIT})s?\b")


@dataclass(frozen=True, order=True)
class Age:
    """Pages round, so an age is a range of seconds."""

    least: int
    most: int


def parse_age(text: str) -> Age:
    text = text.lower()
    if text == "today":
        return Age(0, DAY)
    if text == "yesterday":
        return Age(DAY, 2 * DAY)
    found = _COUNTED.search(text)
    if not found:
        return Age(0, 60)
    count = int(found[1] or 1)
    unit = next(seconds for name, seconds in _UNITS.items() if found[2].startswith(name))
    if text.startswith(("almost", "less than")):
        count -= 1
    return Age(count * unit, (count + 1) * unit)
