"""What a reader sees of a form's controls."""

import re

from selectolax.lexbor import LexborNode

AVAILABILITY = re.compile(
    r"\b(?:add to (?:cart|bag|basket)|buy (?:it )?now|(?:pre|back)-?order|sold out|(?:in|out of) stock"
    r"|unavailable|coming soon|notify me|fully booked|book now|in den warenkorb|ausverkauft"
    r"|ajouter au panier|épuisé|añadir al carrito|agotado)\b",
    re.I,
)
_BUTTON_TYPES = ("submit", "button", "reset", "image")
# A control's fieldset is near; looking further would be slow on deeply nested pages.
_ANCESTORS = 12


def input_type(node: LexborNode) -> str:
    return node.attrs.sget("type").lower()


def is_button(node: LexborNode) -> bool:
    return input_type(node) in _BUTTON_TYPES


def input_text(node: LexborNode) -> str:
    kind = input_type(node)
    if kind in ("hidden", "password"):
        return ""
    if kind in ("checkbox", "radio"):
        return "[x]" if "checked" in node.attrs else "[ ]"
    if kind == "image":
        return node.attrs.sget("alt")
    return node.attrs.sget("value") or node.attrs.sget("placeholder")


def is_disabled(node: LexborNode) -> bool:
    if "disabled" in node.attrs or node.attrs.get("aria-disabled") == "true":
        return True
    if "disabled" in node.attrs.sget("class").split():
        return True
    parent = node.parent
    for _ in range(_ANCESTORS):
        if parent is None:
            break
        if parent.tag in ("fieldset", "select", "optgroup") and "disabled" in parent.attrs:
            return True
        parent = parent.parent
    return False
