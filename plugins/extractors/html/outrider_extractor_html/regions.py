"""Name the part of the page that each block stands in, by the page's own markup."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .blocks import Box

_BY_TAG = {"nav": "navigation", "footer": "footer", "dialog": "dialogs"}
_BY_NAME = re.compile(
    r"(?<![a-z])(?:(?P<navigation>navigation|nav(?:bar|header|footer)|breadcrumbs?)|(?P<footer>contentinfo)"
    r"|(?P<dialogs>dialog|alertdialog|(?:cookie|consent|gdpr)[-_]?(?:banner|bar|notice|consent|popup))|(?P<comments>comments|comment-list)"
    r"|(?P<sidebar>complementary|sidebar))(?![a-z_-])"
)
CHROME = ("navigation", "header", "footer", "dialogs")


@lru_cache(maxsize=20_000)
def _named(names: str) -> str | None:
    found = _BY_NAME.search(names)
    return found.lastgroup if found else None


def regions_of(boxes: Sequence[Box]) -> list[str]:
    """Return a name for each box; `other` where the markup says nothing."""
    regions, in_content = ["other"], [False]
    for box in boxes[1:]:
        inside = in_content[box.parent]
        named = _named(box.names) if box.tag not in ("html", "body") else None
        own = _BY_TAG.get(box.tag) or named
        if box.tag == "header" and not inside:
            own = "header"
        elif own == "footer" and inside:
            own = None
        is_main = box.tag in ("main", "article")
        in_content.append(inside or is_main or box.tag == "section")
        regions.append("other" if box.tag == "main" else own or regions[box.parent])
    return regions
