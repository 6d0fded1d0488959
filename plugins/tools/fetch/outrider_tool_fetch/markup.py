"""A page's HTML without what is not content. It runs in the sandbox, for its selectors."""

from outrider import View, join_url
from outrider_lib_html import base_url, outermost, parse, remove, select

_NEVER_CONTENT = "script, style, noscript, template, meta, link"
_AROUND_CONTENT = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], "
    ":is(header, footer, aside):not(main *, article *, [role=main] *)"
)


def narrowed(html: str, url: str, view: View) -> str:
    """Apply only the selectors: the head and the scripts hold values for a schema."""
    if view.selector:
        return cleaned(html, url, view)
    tree = parse(html)
    if view.exclude:
        remove(tree, view.exclude)
    return tree.html or ""


def cleaned(html: str, url: str, view: View) -> str:
    tree = parse(html)
    base = base_url(tree, url)
    if view.exclude:
        remove(tree, view.exclude)
    roots = outermost(select(tree, view.selector or "body"))
    remove(tree, _NEVER_CONTENT)
    if view.scope == "main" and not view.selector:
        remove(tree, _AROUND_CONTENT)
    for name in ("href", "src") if base.startswith("http") else ():
        for node in tree.css(f"[{name}]"):
            if whole := join_url(base, node.attrs.sget(name)):
                node.attrs[name] = whole
    return "\n".join(root.html or "" for root in roots)
