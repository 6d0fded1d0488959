"""Find the entry that a field names, and take the field's value from that entry alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from outrider import Json

from .defaults import default_of
from .entries import Entries, Entry, is_identifier, key_of, shown

_MAX_WORDS = 16
_FILLER = frozenset(
    "the a of for in is its what value setting directive option parameter pragma".split()
)
_UNIT = re.compile(r"\b(?:milli)?(?:second|minute|hour|day)s\b|\b(?:kilo|mega)?bytes\b")
_DEFAULT = "default"
_OF_THE_PAGE = ("name", "title", "url", "description")


@dataclass(frozen=True)
class Finding:
    """What the page's entries say of a field. Without a value, no other place may be asked."""

    value: str | None = None
    origin: str = ""


@dataclass(frozen=True)
class _Match:
    entry: Entry
    rest: tuple[str, ...]
    """The field's other words, which say what it wants of the entry."""

    def distance(self, name: str) -> tuple[int, bool, int]:
        """The page's own entry comes before one of the same name within another."""
        is_spelt = any(spelt in name for spelt in self.entry.names)
        return len(self.rest), not is_spelt, len(self.entry.ancestors)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    words = re.findall(r"[^\W_]+", spaced.lower())[:_MAX_WORDS]
    return [_DEFAULT if word == "defaults" else word for word in words]


def _runs(words: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each run of words, joined, with the words around it."""
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            yield "".join(words[start:end]), [*words[:start], *words[end:]]


def _match(entry: Entry, words: Sequence[str]) -> _Match:
    around = {key_of(name) for outer in (entry, *entry.ancestors) for name in outer.names}
    rest = next((rest for run, rest in _runs(words) if run in around), words)
    return _Match(entry, tuple(word for word in rest if word not in _FILLER))


def _said(schema: Json) -> str:
    return f"{schema.get('title', '')} {schema.get('description', '')}"[:500]


class Lookup:
    def __init__(self, markdown: str, subject: Json, offset: int | None) -> None:
        """The whole schema, or the `offset` that the address leads to, may name an entry too."""
        self._entries = Entries(markdown)
        self._subject = self._mentioned(_said(subject))
        if not self._subject and offset is not None and (entry := self._entries.at(offset)):
            self._subject = [entry]

    def is_entry(self, name: str) -> bool:
        return any(not match.rest for match in self._named(_words(name)))

    def find(self, name: str, schema: Json) -> Finding | None:
        """Return None if the field is not about an entry."""
        matches = self._matches(name, schema)
        if not matches:
            # On a page of settings, "the default" alone could be any of them.
            is_vague = key_of(name).removesuffix("value") == _DEFAULT
            return Finding() if is_vague and self._entries.count_with(_DEFAULT) > 1 else None
        nearest = min(match.distance(name) for match in matches)
        findings = [self._read(m, schema) for m in matches if m.distance(name) == nearest]
        values = {finding.value if finding else None for finding in findings}
        return findings[0] if len(values) == 1 else Finding()

    def _matches(self, name: str, schema: Json) -> list[_Match]:
        words = _words(name)
        named = [] if name in _OF_THE_PAGE else self._named(words)
        if any(spelt in name for m in named for spelt in m.entry.names if is_identifier(spelt)):
            return named
        if mentioned := self._mentioned(_said(schema)):
            return [self._described(entry, words, schema) for entry in mentioned]
        if described := [m for m in self._named(_words(_said(schema))) if m.rest == (_DEFAULT,)]:
            return described
        # A field may well be called "timeout" on a page that has an entry of that name.
        within = [_match(entry, words) for entry in self._subject]
        return within if within and (len(words) == 1 or not named) else named

    def _named(self, words: Sequence[str]) -> list[_Match]:
        return [
            _match(entry, rest)
            for run, rest in _runs(words)
            if run != _DEFAULT
            for entry in self._entries.named(run)
            if not self._is_label(entry, run)
        ]

    def _is_label(self, entry: Entry, key: str) -> bool:
        """Many entries have a "Parameters" or a "Type" in them."""
        is_bare = not entry.children and _DEFAULT not in entry.labels
        return is_bare and len(self._entries.named(key)) > 2 and key == entry.title.lower()

    def _mentioned(self, text: str) -> list[Entry]:
        """Return the entries of the one name that `text` spells as code does."""
        names = {
            word
            for word in re.findall(r"[\w-]+(?:\.[\w-]+)*", text)
            if (is_identifier(word) or word.isupper())
            and any(word in entry.names for entry in self._entries.named(word))
        }
        return self._entries.named(names.pop()) if len(names) == 1 else []

    def _described(self, entry: Entry, words: Sequence[str], schema: Json) -> _Match:
        """The field's own name is the caller's choice; its description says what is wanted."""
        for asked in (words, _words(_said(schema))):
            for run, _ in _runs(asked):
                if run == _DEFAULT or run in entry.labels:
                    return _Match(entry, (run,))
        return _match(entry, _words(_said(schema)))

    def _read(self, match: _Match, schema: Json) -> Finding | None:
        entry, label = match.entry, "".join(match.rest)
        origin = f"entry {entry.title[:60]!r}"
        first_unit = _UNIT.search(entry.text)
        unit = first_unit[0] if first_unit and first_unit[0] in match.rest else ""
        wanted = label.replace(unit, "")
        if not wanted:
            # A term's text is its definition, unless a value is asked for.
            asks_value = schema["type"] != "string" or "enum" in schema
            is_labelled = _DEFAULT in entry.labels or entry.title_default is not None
            is_stated = is_labelled or _DEFAULT in _said(schema).lower()
            wanted = (
                _DEFAULT if is_stated or (asks_value and _DEFAULT in entry.text.lower()) else ""
            )
        if wanted == _DEFAULT:
            value = default_of(entry)
            if unit and not re.fullmatch(rf"[\d.]+(?: {unit})?", value or ""):
                return Finding()
            return Finding(value, f"{origin}, default")
        if wanted in entry.labels:
            return Finding(shown(entry.labels[wanted]), f"{origin}, {wanted}")
        is_code = self._entries.is_reference and any(map(is_identifier, entry.names))
        if is_code and wanted in ("", "description"):
            opening = entry.text if entry.is_term else entry.text.partition("\n\n")[0]
            return Finding(shown(entry.labels.get("description", opening)) or None, origin)
        if is_code and wanted == "name":
            return Finding(entry.names[0], origin)
        if wanted and (is_code or self._entries.count_with(wanted) > 1):
            return Finding()
        return None
