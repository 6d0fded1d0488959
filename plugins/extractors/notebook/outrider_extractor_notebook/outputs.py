"""What a code cell showed, as markdown."""

import re
from collections import Counter
from itertools import groupby

from selectolax.lexbor import LexborNode

from outrider import Json
from outrider_lib_html import inline, markdown_table, paragraphs, parse, read_grid, visible_text

MAX_OUTPUT_CHARS = 20_000
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
_DATA_ADDRESS = re.compile(r"data:[\w/+.;=-]{0,100};base64,(?:[\w+/=%]++(?:\n(?=[\w+/=]{20}))?)*+")
# What Python prints for an object that has a better form, such as `<Figure size 640x480>`.
_PLACEHOLDER = re.compile(r"<(?:IPython\.|Figure |[\w.]+ (?:object |[^\n<>]{0,80} )?at 0x)[^\n]*>")
_IMAGE_KEYS = ("image/", "png", "jpeg", "svg")


def joined(value: object) -> str:
    """A notebook holds text either whole or as a list of lines."""
    if isinstance(value, list):
        return "".join(map(str, value))
    return value if isinstance(value, str) else ""


def fenced(text: str, language: str = "") -> str:
    if not text.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    code = text.rstrip().lstrip("\n")
    return f"{fence}{language}\n{code}\n{fence}"


def without_data(text: str, left_out: Counter[str]) -> str:
    text, count = _DATA_ADDRESS.subn("data:", text)
    left_out["embedded"] += count
    return text


def render(outputs: list[Json], left_out: Counter[str]) -> list[str]:
    blocks = []
    for kind, group in groupby(outputs, lambda output: output.get("output_type")):
        if kind == "stream":
            text = "".join(joined(output.get("text")) for output in group)
            blocks.append(_printed(text, left_out))
        elif kind in ("error", "pyerr"):
            blocks += [_printed(_traceback(output), left_out) for output in group]
        else:
            # Format 3 has the forms beside the output's type, under shorter names.
            blocks += [_best_form(output.get("data", output), left_out) for output in group]
    return [block for block in blocks if block]


def _traceback(output: Json) -> str:
    text = _TERMINAL_CODE.sub("", "\n".join(map(joined, output.get("traceback") or [])))
    name, message = joined(output.get("ename")), joined(output.get("evalue"))
    return text if text and message in text else f"{text}\n{name}: {message}"


def _printed(text: str, left_out: Counter[str]) -> str:
    lines = _TERMINAL_CODE.sub("", without_data(text, left_out)).split("\n")
    # A progress bar writes its line again and again.
    text = visible_text("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))
    if len(text) > MAX_OUTPUT_CHARS:
        left_out["shortened"] += 1
        half, missing = MAX_OUTPUT_CHARS // 2, len(text) - MAX_OUTPUT_CHARS
        text = f"{text[:half]}\n[{missing:,} characters left out]\n{text[-half:]}"
    return fenced(text)


def _best_form(forms: Json, left_out: Counter[str]) -> str:
    html = joined(forms.get("text/html") or forms.get("html"))
    plain = joined(forms.get("text/plain") or forms.get("text"))
    has_image = any(key.startswith(_IMAGE_KEYS) for key in forms)
    left_out["embedded"] += has_image
    if tables := _tables(html):
        return tables
    if markdown := joined(forms.get("text/markdown")):
        return closed(without_data(markdown, left_out))
    if formula := joined(forms.get("text/latex") or forms.get("latex")):
        return fenced(formula, "latex")
    if plain.strip() and not _PLACEHOLDER.fullmatch(plain.strip()):
        return _printed(plain, left_out)
    if text := "\n".join(paragraphs(html)):
        return _printed(text, left_out)
    if has_image:
        return ""
    if any(key not in ("text/plain", "text") and "/" in key for key in forms):
        left_out["interactive"] += 1
        return ""
    return _printed(plain, left_out)


def _cell_text(cell: LexborNode) -> str:
    return inline.escape(" ".join(visible_text(cell.text()).split()))


def _tables(html: str) -> str:
    """Return the tables, and the text beside them, such as `5 rows × 3 columns`."""
    if "<table" not in html:
        return ""
    tree = parse(html)
    tables = tree.css("table:not(table table)")
    captions = [_cell_text(caption) for caption in tree.css("caption")]
    blocks = [markdown_table(read_grid(table, _cell_text)) for table in tables]
    for table in tables:
        table.decompose()
    beside = map(inline.escape, paragraphs(tree.html or ""))
    above, below = (map(inline.escape_line_starts, texts) for texts in (captions, beside))
    return "\n\n".join(filter(None, [*above, *blocks, *below]))


def closed(markdown: str) -> str:
    """Close a fence that the end of the cell closes in Jupyter, or it would take in later cells."""
    fence = ""
    for mark, rest in re.findall(r"^ {0,3}(`{3,}|~{3,})(.*)", markdown, re.M):
        if not fence and "`" not in rest:
            fence = mark
        elif fence and mark.startswith(fence) and not rest.strip():
            fence = ""
    return f"{markdown.rstrip()}\n{fence}".strip("\n")
