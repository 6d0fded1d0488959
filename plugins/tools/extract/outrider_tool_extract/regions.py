"""The parts of a page that stand around its content: menus, footers, filters and pop-ups."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

_POP_UP_NAME = re.compile(r"(?<![a-z])(?:modal|pop-?up|dialog|lightbox|cookies?|consent)(?![a-z])")
_CHROME_NAME = re.compile(
    r"(?<![a-z])(?:nav|nav(?:bar|box|header|footer|igation)|(?:mega|sub|main)?-?menu|breadcrumbs?"
    r"|pagination|pager|sidebar|footer|facets?|filters?|drawer|mini-?cart|dropdown)(?![a-z])"
)
# Such a class tells of the layout or a state, not of what the element is.
_STATE = re.compile(r"(?<![a-z])(?:has|with|without|no|is|show|open|enabled?)[-_]|[:\[]")
_CHROME_ROLES = ("navigation", "banner", "contentinfo", "menu", "menubar", "complementary")
_MAX_SHARE = 0.5
"""A region with more of the page's text than this is a wrapper, whatever its name."""


def names_of(node: LexborNode) -> str:
    """Return its classes and id in lower case, with a hyphen between their words."""
    names = [*node.attrs.sget("class").split(), node.id or ""]
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower() for name in names)
    return " ".join(name for name in spaced if not _STATE.search(name))


def _is_pop_up(node: LexborNode) -> bool:
    if node.tag == "dialog" or node.attrs.sget("role") in ("dialog", "alertdialog"):
        return True
    return node.tag != "a" and bool(_POP_UP_NAME.search(names_of(node)))


def _is_landmark(node: LexborNode) -> bool:
    if node.tag in ("nav", "aside", "footer") or node.attrs.sget("role") in _CHROME_ROLES:
        return True
    parent = node.parent
    return node.tag == "header" and parent is not None and parent.tag == "body"


def _is_named_chrome(node: LexborNode) -> bool:
    return _is_pop_up(node) or bool(_CHROME_NAME.search(names_of(node)))


def _within(tree: LexborHTMLParser, matches: Callable[[LexborNode], bool], most: float) -> set[int]:
    """Return the ids of the matching elements of at most that much text, and of all in them."""
    found: set[int] = set()
    for node in tree.css("body *"):
        parent = node.parent
        is_inside = parent is not None and parent.mem_id in found
        if is_inside or (matches(node) and not _is_wrapper(node, most)):
            found.add(node.mem_id)
    return found


def _is_wrapper(node: LexborNode, most: float) -> bool:
    return len(node.text(strip=True)) > most or node.css_first("main") is not None


def _half_of_text(tree: LexborHTMLParser) -> float:
    return _MAX_SHARE * len(tree.body.text(strip=True)) if tree.body else 0


def pop_ups(tree: LexborHTMLParser) -> set[int]:
    return _within(tree, _is_pop_up, _half_of_text(tree))


def landmarks(tree: LexborHTMLParser) -> set[int]:
    """Return what the page itself declares to be navigation, a sidebar, its header or footer."""
    return _within(tree, _is_landmark, float("inf"))


def named_chrome(tree: LexborHTMLParser) -> set[int]:
    """Return what only a class or an id calls so. A restaurant's `menu` is content, though."""
    return _within(tree, _is_named_chrome, _half_of_text(tree))
