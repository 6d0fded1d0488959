"""What a page lays out as data: tables, definitions, labelled values and charts."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from outrider import Json
from outrider_lib_html import holds_data, own_rows, read_grid

from .source import Source, text_of

_LABELLED = re.compile(
    r"^[ \t]*([^\W\d][^:：\n]{0,40}?)[ \t]*[:：](?!//)[ \t]*(\S[^\n]{0,200})$", re.M
)
_CHART = re.compile(
    r"\b(bar|line|pie|scatter|area|histogram|heat ?map|donut)\b|chart|graph\b|plot", re.I
)


def _distinct(headers: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names: dict[str, None] = {}
    for number, header in enumerate(headers, 1):
        name = header or f"column_{number}"
        while name in names:
            seen[header] += 1
            name = f"{header}_{seen[header] + 1}"
        names[name] = None
    return list(names)


def _table(node: LexborNode) -> Json | None:
    grid = read_grid(node, text_of)
    rows, headers = grid.rows, grid.headers
    own = own_rows(node)
    if (
        not headers
        and len(rows) > 1
        and all(cell.css_first("b, strong") for cell in own[0].css("td"))
    ):
        headers, rows = rows[0], rows[1:]
    # Long tables repeat their header.
    repeats = [
        headers,
        *([text_of(c) for c in row.css("th")] for row in own if not row.css_first("td")),
    ]
    repeated = {tuple(dict.fromkeys(line)) for line in repeats[:4] if len(line) > 1}
    is_in = [set(line) for line in repeated]
    rows = [
        row
        for row in rows
        if not (headers and any(set(row) == cells or _under(row, headers) for cells in is_in))
    ]
    if not rows:
        return None
    names = _distinct(headers + [""] * (len(rows[0]) - len(headers)))
    caption = next((text_of(child) for child in node.iter() if child.tag == "caption"), "")
    table = {"headers": names, "rows": [dict(zip(names, row, strict=False)) for row in rows]}
    return ({"caption": caption} if caption else {}) | table


def _under(row: list[str], headers: list[str]) -> bool:
    """Say whether a row is one line of a stacked header."""
    return all(
        cell and f" {cell} " in f" {header} " for cell, header in zip(row, headers, strict=False)
    )


def tables(root: LexborHTMLParser | LexborNode) -> list[Json]:
    nodes = [node for node in root.css("table") if holds_data(node) or node.css_first("thead th")]
    return [table for node in nodes if (table := _table(node))]


def definitions(root: LexborHTMLParser | LexborNode) -> list[Json]:
    found: list[Json] = []
    for term in root.css("dt"):
        node, parts = term.next, list[str]()
        for _ in range(60):
            if node is None or (node.tag == "dt" and parts):
                break
            parts += [text_of(node)] if node.tag == "dd" else []
            node = node.next
        if any(parts) and text_of(term):
            found.append({"term": text_of(term).rstrip(":#¶ "), "description": "; ".join(parts)})
    return found


def labelled_values(root: LexborHTMLParser | LexborNode) -> list[Json]:
    pairs = [(d["term"], d["description"], "definition") for d in definitions(root)]
    for row in root.css("tr"):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        if len(cells) == 2 and cells[1].tag == "td" and not row.css_first("td table"):
            pairs.append((text_of(cells[0]), text_of(cells[1]), "table"))
    body = root.body if isinstance(root, LexborHTMLParser) else root
    pairs += [(key, value, "text") for key, value in _LABELLED.findall(body.text() if body else "")]
    for label in root.css(
        ':is(label, [class*="label" i], [class*="key" i], [class*="spec" i] > :first-child)'
    ):
        value = label.next
        while value is not None and value.is_empty_text_node:
            value = value.next
        if value is not None and len(text_of(value)) < 200:
            pairs.append((text_of(label), text_of(value), "label"))
    unique: dict[tuple[str, str], str] = {}
    for key, value, source in pairs:
        if 0 < len(key) <= 60 and value.strip():
            unique.setdefault((key.rstrip(": "), " ".join(value.split())), source)
    return [
        {"key": key, "value": value, "source": source} for (key, value), source in unique.items()
    ]


def chart_hints(source: Source) -> list[Json]:
    hints = []
    for node in source.served.css(
        "figure, svg[aria-label], svg:has(> title), canvas, [role=img][aria-label]"
    ):
        hint = {
            "title": text_of(node.css_first("svg > title")),
            "aria_label": (node.css_first("[aria-label]") or node).attrs.sget("aria-label"),
            "figcaption": text_of(node.css_first("figcaption")),
        }
        said = f"{' '.join(hint.values())} {node.attrs.sget('class')} {node.id or ''}"
        in_figure = node.parent is not None and node.parent.tag == "figure"
        if (
            re.search(r"chart|graph\b|plot|histogram|diagram", said, re.I)
            and any(hint.values())
            and not in_figure
        ):
            kind = next((found[1] for found in _CHART.finditer(said) if found[1]), "chart")
            hints.append(
                {name: value for name, value in hint.items() if value} | {"type_hint": kind.lower()}
            )
    return hints


def everything(source: Source) -> Json:
    return {
        "tables": tables(source.seen),
        "definitions": definitions(source.seen),
        "key_value_pairs": [
            pair for pair in labelled_values(source.seen) if pair["source"] != "definition"
        ],
        "jsonld": source.jsonld,
        "microdata": source.microdata,
        "chart_hints": chart_hints(source),
    }
