"""Remove text that no reader can see or reveal; keep tabs, accordions and the like."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from .notes import is_note
from .rules import select_rules

_GONE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|right|top|text-indent|margin-left|margin-top)\s*:\s*-(?:\d{4,}|999)"
    r"|clip\s*:\s*rect\(\s*[01](?:px)?[ ,]+[01]|clip-path\s*:\s*inset\(\s*(?:50|100)%)",
    re.I,
)
# These hide text only as a rule: pages also use them on containers, for layout and fading in.
_FAINT = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?|font-size\s*:\s*1px"
    r"|color\s*:\s*transparent)\s*(?:!important\s*)?(?:;|$)",
    re.I,
)
_CRUSHED = re.compile(r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?\s*(?:;|$)", re.I)
_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?)\s*:\s*([^;]+)", re.I)
_ANIMATED = re.compile(r"transform|transition|animation|background-clip", re.I)
_SHOWN = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*1", re.I)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_SIMPLE_SELECTOR = re.compile(r"(?:[\w-]*(?:[.#][\w-]+)+|[a-z][\w-]*)(?:[ >]+[\w.#-]+){0,3}")
_NAME = re.compile(r"[.#][\w-]+")
_PANEL = re.compile(
    r"(?<![a-z])(?:tabs?|tabbed|tabpanel|tabcontent|pane|accordion|collaps\w+|faqs?|answer|spoiler"
    r"|toggle|expand\w*|(?:read|show)-?more|slide|carousel|code-?group|disclosure)(?![a-z])",
    re.I,
)
_UTILITIES = (
    ".hidden, .d-none, .is-hidden, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
)
_RESPONSIVE = re.compile(r"[\w\]]:(?:block|flex|grid|inline|table|contents)|\bd-(?:sm|md|lg|xl)-")
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "popovertarget", "href")
_STREAMED = re.compile(r"S:[0-9a-f]+")
_TOGGLES = re.compile(r"show|toggle|expand|fold|collapse", re.I)
_FOLDED = ("div", "section", "ul", "ol", "table", "pre")
_MAX_RULES = 400
_CLOAK_CHARS = 100
_NOTICE_CHARS = 400


def remove_hidden(tree: LexborHTMLParser) -> int:
    """Return how many characters were removed."""
    suspects = _hidden_by_style_sheets(tree)
    suspects += [node for node in tree.css("[style]") if _hides(node, node.attrs.sget("style"))]
    suspects += [node for node in tree.css("[hidden]") if node.attrs["hidden"] != "until-found"]
    suspects += tree.css("dialog:not([open])")
    suspects += [n for n in tree.css("noscript") if _is_notice(n.text(strip=True))]
    suspects += [n for n in tree.css(_UTILITIES) if not _RESPONSIVE.search(n.attrs.sget("class"))]
    if not suspects or tree.body is None:
        return 0
    controlled = _controlled_ids(tree)
    tree.strip_tags(["style"])
    whole, headlines = len(tree.body.text(strip=True)), len(tree.css("h1"))
    removed = 0
    for node in dict.fromkeys(suspects):
        if node.tag in ("html", "body") or _revealable(node, controlled):
            continue
        size = len(node.text(strip=True))
        if size > _CLOAK_CHARS and _is_cloak(node, size / max(whole, 1), headlines):
            continue
        removed += size
        node.decompose()
    return removed


def _is_notice(text: str) -> bool:
    """Some sites serve their whole content in <noscript>; most only ask for scripts there."""
    return len(text) < _NOTICE_CHARS and "script" in text.lower()


def _is_cloak(node: LexborNode, share: float, headlines: int) -> bool:
    """Some pages hide their whole content until their scripts have run."""
    if node.css_first("main") is not None or (headlines and len(node.css("h1")) == headlines):
        return share > 0.2
    return share > 0.5 and len(node.css("a, img")) > 20


def _hides(node: LexborNode, style: str) -> bool:
    if _GONE.search(style):
        return True
    if _CRUSHED.search(style) and "hidden" in style and "padding" not in style:
        return True
    colours = {name[0].lower(): value.strip().lower() for name, value in _COLOURS.findall(style)}
    camouflaged = len(colours) == 2 and colours["c"] == colours["b"] and "#" in style + colours["c"]
    camouflaged = camouflaged or colours == {"c": "white", "b": "white"}
    if not (camouflaged or _FAINT.search(style)) or _ANIMATED.search(style):
        return False
    scripted = any(name.startswith("data-") for name in node.attributes)
    return not scripted and node.css_first(":is(div, li, a, span)[class] *, h1, h2, h3") is None


def _rules(css: str) -> list[tuple[str, str, bool]]:
    """Return selectors, declarations, and whether an at-rule such as @media encloses them."""
    rules: list[tuple[str, str, bool]] = []
    preludes: list[str] = []
    for piece in _COMMENT.sub("", css).split("}")[:-1]:
        *opened, body = piece.split("{")
        preludes += opened
        if preludes:
            rules.append((preludes.pop().rpartition(";")[2].strip(), body, bool(preludes)))
    return rules


def _hidden_by_style_sheets(tree: LexborHTMLParser) -> list[LexborNode]:
    hiding: dict[str, str] = {}
    shown: set[str] = set()
    for sheet in tree.css("style"):
        if sheet.attrs.sget("media", "all") not in ("all", "screen", "") or (
            sheet.parent is not None and sheet.parent.tag == "noscript"
        ):
            continue
        for selectors, body, conditional in _rules(sheet.text()):
            if _shows(body):
                shown.update(_NAME.findall(selectors))
            elif not conditional and _may_hide(body):
                hiding |= {selector.strip(): body for selector in selectors.split(",")}
    # A name that another rule shows again (on hover, when active, when wide) can be revealed.
    usable = [
        (selector, body)
        for selector, body in hiding.items()
        if _SIMPLE_SELECTOR.fullmatch(selector) and shown.isdisjoint(_NAME.findall(selector)[-1:])
    ]
    by_body: dict[str, list[str]] = {}
    for selector, body in usable[:_MAX_RULES]:
        by_body.setdefault("display:none" if _GONE.search(body) else body, []).append(selector)
    found: list[LexborNode] = []
    for body, group in by_body.items():
        with suppress(SelectolaxError):
            found += [node for node in select_rules(tree, group) if _hides(node, body)]
    return [node for node in found if not _SHOWN.search(node.attrs.sget("style"))]


def _shows(body: str) -> bool:
    """Most rules have none of these words, and to look for them is quicker than the pattern."""
    body = body.lower()
    has_word = "display" in body or "visibility" in body or "opacity" in body
    return has_word and bool(_SHOWN.search(body))


def _may_hide(body: str) -> bool:
    if "none" in body or "hidden" in body or "999" in body or "000" in body or "rect" in body:
        if _GONE.search(body):
            return True
    # In a style sheet, zero opacity nearly always starts an animation.
    return "font-size" in body and "opacity" not in body and bool(_FAINT.search(body))


def _controlled_ids(tree: LexborHTMLParser) -> set[str]:
    controls = tree.css(
        '[aria-controls], [data-target], [data-bs-target], [data-tab], [popovertarget], [href^="#"]'
    )
    return {
        target.lstrip("#")
        for control in controls
        for name in _CONTROLS
        for target in (control.attrs.get(name) or "").split()
    }


def _follows_toggle(node: LexborNode) -> bool:
    before = node.prev
    while before is not None and (before.is_empty_text_node or before.is_comment_node):
        before = before.prev
    if before is None or not before.is_element_node:
        return False
    if node.tag in _FOLDED and _TOGGLES.search(before.attrs.sget("onclick")):
        return True
    if node.tag not in ("div", "dd", "section"):
        return False
    return before.tag in ("button", "dt") or before.css_first("[aria-expanded]") is not None


def _revealable(node: LexborNode, controlled: set[str]) -> bool:
    attributes = node.attributes
    if attributes.get("role") == "tabpanel" or (attributes.get("id") or None) in controlled:
        return True
    if "aria-labelledby" in attributes or attributes.get("data-state") in ("closed", "inactive"):
        return True
    if _STREAMED.fullmatch(attributes.get("id") or "") or _follows_toggle(node):
        return True
    if is_note(node, controlled):
        return True
    own = f"{attributes.get('class')} {attributes.get('id')}"
    if node.tag == "span":
        return "more" in own or "spoiler" in own
    around = node.parent.attributes.get("class") if node.parent is not None else ""
    return bool(_PANEL.search(f"{own} {around}"))
