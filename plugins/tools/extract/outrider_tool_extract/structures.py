"""What a page lays out as data: tables, definitions, labelled values and charts."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from outrider import Json
from outrider_lib_html import holds_data, own_rows, read_grid

from .regions import names_of
from .source import Source, text_of

_LABELLED = re.compile(
    r"^[ \t]*([^\W\d][^:：\n]{0,40}?)[ \t]*[:：](?!//)[ \t]*(\S[^\n]{0,200})$", re.M
)
_NAVIGATION = re.compile(
    r"\b(?:nav(?:box|header|footer)|navigation (?:header|footer)|wp-calendar|datepicker"
    r"|for layout|layout table)\b"
)
# NAV is also a fund's value, so these count only for a table of links.
_MAYBE_NAVIGATION = re.compile(r"\b(?:nav|navigation|pagination|pager|toc)\b")
_DAYS_OF_A_MONTH = {str(day) for day in range(1, 29)}
_SECTIONS = ("thead", "tbody")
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


def _is_navigation(table: LexborNode, source: Source) -> bool:
    """Say whether a table is there to lead elsewhere: a pager, a box of links, a calendar."""
    around = [table, table.parent or table]
    said = " ".join([table.attrs.sget("summary").lower(), *map(names_of, around)])
    if _NAVIGATION.search(said) or table.attrs.sget("role") in ("presentation", "navigation"):
        return True
    in_chrome = table.mem_id in source.landmarks or table.mem_id in source.named_chrome
    if not (in_chrome or _MAYBE_NAVIGATION.search(said)):
        return False
    # A sidebar may also hold facts, such as opening hours.
    text = table.text(strip=True)
    in_links = sum(len(link.text(strip=True)) for link in table.css("a[href]"))
    days = {text_of(cell) for cell in table.css("td")}
    return 2 * in_links > len(text) or days >= _DAYS_OF_A_MONTH


def tables(source: Source) -> list[Json]:
    nodes = [
        node
        for node in source.seen.css("table")
        if (holds_data(node) or node.css_first("thead th")) and not _is_navigation(node, source)
    ]
    return [table for node in nodes if (table := _table(node))]


def column_values(row: LexborNode) -> list[tuple[str, str]]:
    """Return a table row's cells by header, if the table has one plain line of headers."""
    table = row.parent.parent if row.tag == "tr" and row.parent else None
    section = (
        next((part for part in table.iter() if part.tag in _SECTIONS), None) if table else None
    )
    first = next(section.iter(), None) if section else None
    if first is None:
        return []
    headers, cells = list(first.iter()), list(row.iter())
    if len(headers) != len(cells) or any(header.tag != "th" for header in headers):
        return []
    return [(text_of(header), text_of(cell)) for header, cell in zip(headers, cells, strict=True)]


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


def _lines(cell: LexborNode) -> list[str]:
    lines = [""]
    for child in cell.iter(include_text=True):
        if child.tag == "br":
            lines.append("")
        else:
            lines[-1] += child.text()
    return [" ".join(line.split()) for line in lines]


def lists_in_cells(root: LexborNode) -> dict[str, tuple[str, ...]]:
    """Return the items of each cell that holds a list or several lines, by the cell's text."""
    found = {}
    for cell in root.css(":is(td, dd):has(li, > br):not(:has(td, dd))"):
        items = [text_of(item) for item in cell.css("li:not(:has(li))")] or _lines(cell)
        found[text_of(cell)] = tuple(filter(None, (item.strip(",; ") for item in items)))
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
        "tables": tables(source),
        "definitions": definitions(source.seen),
        "key_value_pairs": [
            pair for pair in labelled_values(source.seen) if pair["source"] != "definition"
        ],
        "jsonld": source.jsonld,
        "microdata": source.microdata,
        "chart_hints": chart_hints(source),
    }
