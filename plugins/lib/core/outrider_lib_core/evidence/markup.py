"""Markdown as a reader sees it."""

import re

_ADDRESS = r"\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+\)"
_TARGET = re.compile(rf"\]{_ADDRESS}")
_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*\*|`+|!?\[|\]|</?su[bp]>|<br>")
_LINK = re.compile(
    rf"(?<!\\)!?\[((?:\\.|`[^`\n]{{1,200}}`|\[[^\[\]\n]{{0,200}}\]|[^\[\]\\\n]){{0,1000}}+)\]{_ADDRESS}"
)
# In code, `handlers[name](event)` is no link.
_CODE_OR_LINK = re.compile(
    rf"(?P<fence>`{{3,}}+)(?s:.*?)(?:(?P=fence)|\Z)|(?<!\\)`[^`\n]{{1,1000}}+`|(?P<link>{_LINK.pattern})"
)


def _unmarked(found: re.Match[str]) -> str:
    if found[0] == "<br>":
        return " "
    return found[1] or ""


def plain(markdown: str) -> str:
    """Return the words that a reader sees, without link targets and most markup."""
    if "](" in markdown:
        markdown = _TARGET.sub("]", markdown)
    return _MARKUP.sub(_unmarked, markdown)


def _link_text(found: re.Match[str]) -> str:
    if not found["link"]:
        return found[0]
    # A link may hold an image.
    return _LINK.sub(r"\1", found[3])


def without_targets(markdown: str) -> str:
    """Replace each link by its text, and leave all other markup."""
    return _CODE_OR_LINK.sub(_link_text, markdown) if "](" in markdown else markdown


def link_texts(markdown: str) -> list[str]:
    return _LINK.findall(markdown) if "](" in markdown else []


def link_spans(markdown: str, start: int, end: int) -> list[tuple[int, int]]:
    return [found.span() for found in _LINK.finditer(markdown, start, end)]


def visible_length(markdown: str, start: int, end: int) -> int:
    """Count characters without link targets, which nobody reads."""
    return end - start - sum(len(found[0]) for found in _TARGET.finditer(markdown, start, end))
