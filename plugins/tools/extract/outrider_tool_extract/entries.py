"""The entries of a reference page (its headings and terms), and what each says of itself."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from outrider_lib_core.evidence import sections, without_targets

_MAX_NAMESAKES = 20
_MIN_CODE_ENTRIES = 3
_STRUCK = re.compile(r"(?<!\\)~~.+?~~")
_MARKUP = re.compile(r"`([^`]+)`|\\([^\w\s]|_)|\*+(?=\S)|(?<=\S)\*+")
_MARGIN = re.compile(r"^(?:[ >]|: |[-*+] )+", re.M)
_LABELLED = re.compile(r"^([^\W\d][^:|`\n]{0,40}):[ \t]*(.*)", re.M)
_TITLE_DEFAULT = re.compile(r" \(default: (.+)\)\**$", re.I)
_ROW = re.compile(r"^\| ([^|\n]{1,60}) \| ((?:\\\||[^|\n])*) \|$", re.M)
_CODE_BLOCK = re.compile(r"\s*```.*\n((?s:.*?))\n```")
_NUMBERING = re.compile(r"^(?:\d+\.)+\d* ")
KINDS = r"directive|setting|option|parameter|property|attribute|variable|pragma|class|function"
_KIND = re.compile(rf"^(?:{KINDS}) | (?:{KINDS})$", re.I)
_AFTER_NAME = re.compile(r" ?[(=\[:]| <")
_IDENTIFIER = re.compile(r"--?\w[\w-]*|[\w.]*(?:\w[_.][^\W\d]|[a-z][A-Z]|[A-Z]{2}[a-z]{2})[\w.]*")


def key_of(name: str) -> str:
    """Make `keep_alive`, `KeepAlive` and "keep alive" the same."""
    return re.sub(r"[\W_]", "", name).lower()


def shown(markdown: str) -> str:
    """Return a value's text. Brackets stay, since a syntax or a list is written with them."""
    return " ".join(_MARKUP.sub(lambda found: found[1] or found[2] or "", markdown).split())


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


@dataclass(eq=False)
class Entry:
    title: str
    start: int
    end: int
    is_term: bool
    page: str = field(repr=False)
    parent: "Entry | None" = None
    children: list["Entry"] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        """What the title calls it: `os.stat(path)` is `os.stat` and `stat`."""
        title = re.sub(r"\(.*?(?:\)|$)", "(", _NUMBERING.sub("", self.title))
        found = []
        for part in re.split("[,;] ?", title):
            name = _KIND.sub("", _AFTER_NAME.split(part)[0].strip())
            found += [name, name.rpartition(".")[2]]
        return [name for name in dict.fromkeys(found) if key_of(name)]

    @cached_property
    def ancestors(self) -> list["Entry"]:
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @cached_property
    def text(self) -> str:
        """Its markdown, without its title, the entries in it, or what is struck out."""
        starts = [self.start, *(child.end for child in self.children)]
        ends = [*(child.start for child in self.children), self.end]
        own = "".join(self.page[a:b] for a, b in zip(starts, ends, strict=True))
        body = re.split(r"\n(?=[ >]*(?:: |\n))", own, maxsplit=1)[1:]
        return (
            _MARGIN.sub("", _STRUCK.sub("", without_targets("".join(body))))
            .replace("<br>", " ")
            .strip()
        )

    @cached_property
    def title_default(self) -> str | None:
        """What follows in a title such as "size_limit (default: 10)"."""
        # `title` has lost its brackets, which a value may need.
        line = self.page[self.start : self.end].lstrip().partition("\n")[0]
        found = _TITLE_DEFAULT.search(_STRUCK.sub("", without_targets(line)).rstrip())
        return found[1] if found else None

    @cached_property
    def labels(self) -> dict[str, str]:
        """The markdown of each value that it labels in a row, a line or an inner entry."""
        text = self.text.replace("**", "")
        pairs = _ROW.findall(text)
        for line in _LABELLED.finditer(text):
            block = _CODE_BLOCK.match(text, line.end())
            pairs.append((line[1], line[2] or (f"`{block[1]}`" if block else "")))
        pairs += [(child.title, child.text) for child in self.children]
        found: dict[str, str] = {}
        for label, value in pairs:
            if value.strip() and key_of(label):
                found.setdefault(key_of(label).replace("defaultvalue", "default"), value.strip())
        return found


class Entries:
    def __init__(self, markdown: str) -> None:
        self.all: list[Entry] = []
        self._by_key: dict[str, list[Entry]] = defaultdict(list)
        around: list[Entry] = []
        for section in sections(markdown):
            del around[len(section.path) - 1 :]
            entry = Entry(section.title, section.start, section.end, section.is_term, markdown)
            if around:
                entry.parent = around[-1]
                entry.parent.children.append(entry)
            around.append(entry)
            self.all.append(entry)
        for entry in sorted(self.all, key=lambda entry: len(entry.ancestors)):
            for key in dict.fromkeys(map(key_of, entry.names)):
                self._by_key[key].append(entry)

    def named(self, name: str) -> list[Entry]:
        """Return the entries of that name, the outermost first."""
        return self._by_key.get(key_of(name), [])[:_MAX_NAMESAKES]

    @cached_property
    def is_reference(self) -> bool:
        """One heading such as "iPhone" does not make a manual."""
        return sum(any(map(is_identifier, e.names)) for e in self.all) >= _MIN_CODE_ENTRIES

    def at(self, offset: int) -> Entry | None:
        return next((entry for entry in self.all if entry.start == offset), None)

    def count_with(self, label: str) -> int:
        return sum(label in entry.labels for entry in self.all)
