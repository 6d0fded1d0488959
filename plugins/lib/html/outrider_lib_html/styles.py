"""Copy to the elements those rules of a page's style sheets that change what its text means."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from .rules import select_rules

# Each pattern opens with a literal, which makes the search of a large sheet quick.
_DECORATION = re.compile(r"text-decoration(?:-line)?\s*:([^;{}]*)")
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:([^;{}]*)")
_DISPLAY = re.compile(r"display\s*:([^;{}]*)")
_STRUCK = re.compile(r"line-through")
_LETTERED = re.compile(r"er-(?:alpha|latin|roman|greek)")
_BLOCK = re.compile(r"(?<![\w-])(?:block|flex|grid|table-row|list-item)(?![\w-])")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_COMPOUND = r"(?=[\w.#\[])[\w-]*+(?:[.#][\w-]++|\[[\w=\"'-]++\])*+"
_SELECTOR = re.compile(rf"(?:{_COMPOUND}[ >]++){{0,5}}({_COMPOUND})")
_NAME = re.compile(r"(?:^|[.#])([\w-]+)")
_CODE_LINES = "pre > span, pre > code, pre > code > span"
_MAX_RULES = 100
_MAX_RULE_CHARS = 2000


@dataclass(frozen=True)
class _Rule:
    selector: str
    names: frozenset[str]
    """The tag, classes and id that the styled element itself must have."""
    value: str

    @property
    def weight(self) -> tuple[bool, int, int, int]:
        count = self.selector.count
        steps = len(self.selector.replace(">", " ").split())
        return "!important" in self.value, count("#"), count(".") + count("["), steps


def apply_styles(tree: LexborHTMLParser) -> None:
    """Strokes and list markers go into `style`; a block in `<pre>` gets the class `code-line`."""
    sheets = [
        node.text()
        for node in tree.css("style")
        if node.attrs.sget("media") in ("", "all", "screen")
    ]
    css = _COMMENT.sub("", "\n".join(sheets))
    for name, declaration, wanted in (
        ("text-decoration", _DECORATION, _STRUCK),
        ("list-style", _LIST_STYLE, _LETTERED),
    ):
        if not wanted.search(css):
            continue
        rules = list(_rules(css, declaration, wanted))
        nodes = _matches(tree, [rule.selector for rule in rules[:_MAX_RULES]])
        for node, value in _cascade(tree, css, declaration, nodes):
            if wanted.search(value):
                node.attrs["style"] = f"{name}:{value};{node.attrs.sget('style')}"
    if "display" in css:
        for node, value in _cascade(tree, css, _DISPLAY, tree.css(_CODE_LINES)):
            if _BLOCK.search(value):
                node.attrs["class"] = f"{node.attrs.sget('class')} code-line"


def _rules(
    css: str, declaration: re.Pattern[str], wanted: re.Pattern[str] | None = None
) -> Iterator[_Rule]:
    """Find the rules that always hold: none under `@media`, and none for a state like `:hover`."""
    depth = position = opening = 0
    values: dict[int, str] = {}
    for found in declaration.finditer(css):
        if wanted and not wanted.search(found[1]):
            continue
        start = found.start()
        depth += css.count("{", position, start) - css.count("}", position, start)
        opening = max(opening, css.rfind("{", position, start))
        position = start
        if depth == 1 and css[start - 1] != "-":
            values[opening] = found[1].strip()
    for opening, value in values.items():
        before = css[max(opening - _MAX_RULE_CHARS, 0) : opening]
        for part in before.rpartition("}")[2].rpartition(";")[2].split(","):
            if simple := _SELECTOR.fullmatch(" ".join(part.split())):
                yield _Rule(simple[0], frozenset(_NAME.findall(simple[1])), value)


def _matches(tree: LexborHTMLParser, selectors: list[str]) -> list[LexborNode]:
    found: list[LexborNode] = []
    for selector in dict.fromkeys(selectors):
        with suppress(SelectolaxError):
            found += select_rules(tree, [selector])
    return found


def _cascade(
    tree: LexborHTMLParser, css: str, declaration: re.Pattern[str], nodes: list[LexborNode]
) -> list[tuple[LexborNode, str]]:
    """Return the value that wins for each of `nodes`, unless its own `style` has one."""
    if not nodes:
        return []
    kinds = {(node.tag or "", node.id or "", node.attrs.sget("class")) for node in nodes}
    names = set(" ".join(name for kind in kinds for name in kind).split())
    rules = [rule for rule in _rules(css, declaration) if rule.names <= names][:_MAX_RULES]
    values = {
        node.mem_id: rule.value
        for rule in sorted(rules, key=lambda rule: rule.weight)
        for node in _matches(tree, [rule.selector])
    }
    return [
        (node, value)
        for node in nodes
        if (value := values.pop(node.mem_id, ""))
        and not declaration.search(node.attrs.sget("style"))
    ]
