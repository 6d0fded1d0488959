"""A piece of HTML, such as a feed's summary, as plain text."""

import re

from .text import visible_text
from .tree import parse
from .visibility import keep_visible

_BLOCKS = "blockquote, br, dd, div, dt, figcaption, h1, h2, h3, h4, h5, h6, hr, li, p, pre, tr"
_BREAK = "\u2029"
_NUMBER = re.compile(r"[-−+]?\d+")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def paragraphs(html: str) -> list[str]:
    """Return what a reader sees, with one line for each block."""
    tree = parse(html)
    keep_visible(tree)
    tree.strip_tags(["style"])
    # An exponent or a footnote mark must not join the number before it.
    for node in reversed(tree.css("sup")):
        if _NUMBER.fullmatch(node.text()):
            node.replace_with(node.text().translate(_RAISED))
    for node in tree.css("td, th"):
        node.insert_after(" ")
    for node in tree.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    text = visible_text(tree.body.text() if tree.body else "")
    return [" ".join(part.split()) for part in text.split(_BREAK) if part.strip()]
