"""Cut long menus short before the page is read: they take much time, and are never content."""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser

_MENUS = (
    ":is(nav, header, footer, [role=navigation], [role=contentinfo], [role=banner], [role=menu], "
    "[class*=mega-menu i], [class*=megamenu i], [class*=mobile-menu i], [class*=mobile-nav i], "
    "div:is(.header, #header, .footer, #footer, .site-header, .site-footer), ul:is(.menu, .nav, .sub-menu))"
)
_MIN_LINKS = 8
_KEPT_LINKS = 3
_MAX_CHARS_PER_LINK = 60


def shorten_menus(tree: LexborHTMLParser) -> Counter[str]:
    """Return the characters removed, by kind. The classifier still sees that a menu stood there."""
    removed: Counter[str] = Counter()
    done = {node.mem_id for node in tree.css(f":is(main, article, [role=main]) {_MENUS}")}
    for menu in tree.css(_MENUS):
        if menu.mem_id in done:
            continue
        links = menu.css("a")
        if len(links) < _MIN_LINKS or menu.css_first(
            "main, article, [role=main], pre, h1:not(:has(a, img))"
        ):
            continue
        size = len(menu.text(strip=True))
        if size > _MAX_CHARS_PER_LINK * len(links):
            continue
        done.update(node.mem_id for node in menu.css(_MENUS))
        stub = "".join(f"<div>{link.html}</div>" for link in links[:_KEPT_LINKS])
        for child in list(menu.iter(include_text=True)):
            child.decompose(recursive=False)
        menu.inner_html = stub
        removed["footer" if menu.tag == "footer" else "navigation"] += size - len(
            menu.text(strip=True)
        )
    return removed
