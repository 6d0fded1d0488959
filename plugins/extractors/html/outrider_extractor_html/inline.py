"""Text, link targets and images, written so that they stay what they are in markdown."""

import re

from selectolax.lexbor import LexborNode

from outrider import join_url

_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\xad\u200b\u2060\ufeff\U000e0000-\U000e007f]")
_SUSPECT = re.compile(r"[\\`*_\]<&~]")
# TeX that the page leaves for a script to render is matched first, so that it stays as it is.
_SPECIAL = re.compile(
    r"(\\\(.{1,500}?\\\)|\\\[.{1,2000}?\\\]|\$\$.{1,2000}?\$\$)"
    r"|\\(?=[!-/:-@\[-`{-~]|\Z)|`|(?<!\s)\*|\*(?!\s)|(?<!\w)_+(?=[^\s_].{0,80}?_(?!\w))"
    r"|\](?=\()|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~(?=~)",
    re.S,
)
_OPENS_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
_BLOCK_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_]{2,}$|=$|\[[^\[\]]{1,999}\]:)"
    r"|\d{1,9}(?=[.)](?: |$)))",
    re.M,
)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx])?\s*(?:,\s+|,$|$|(?<=[wx]),)")
_PLACEHOLDER = re.compile(
    r"^data:|(?:blank|spacer|pixel|placeholder|transparent)\w*\.(?:gif|png|svg)"
)
_ICON_PIXELS = 32


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text) if not text.isprintable() and _INVISIBLE.search(text) else text


def escape(text: str) -> str:
    """Escape only what would otherwise be read as markup."""
    if not _SUSPECT.search(text):
        return text
    return _SPECIAL.sub(
        lambda found: tex(found[1]) if found[1] else "\\" + "\\".join(found[0]), text
    )


def tex(formula: str) -> str:
    """A space means nothing to TeX, and keeps a formula from holding a tag or a link."""
    return _OPENS_MARKUP.sub(r"\g<0> ", formula).replace("`", "\\`")


def seam(before: str, after: str) -> tuple[str, str]:
    """Keep two pieces, each safe alone, from making markup where they meet."""
    if before[-1] == "`" == after[0] and not before.endswith("\\`"):
        are_simple = not before.endswith("``") and not after.startswith("``")
        return (before[:-1], after[1:]) if are_simple else (before, f" {after}")
    if before[-1] == "]" and after[0] == "(":
        return before, f"\\{after}"
    return (
        (f"{before[:-1]}\\<", after)
        if _OPENS_MARKUP.match(before[-1] + after[0])
        else (before, after)
    )


def escape_line_starts(markdown: str) -> str:
    is_plain = markdown[:1].isalpha() and "\n" not in markdown
    return markdown if is_plain else _BLOCK_START.sub(r"\g<0>\\", markdown)


def destination(url: str) -> str:
    """Write a URL so that it cannot end the link around it."""
    if url.count("(") != url.count(")") or url.find(")") < url.find("("):
        url = url.replace("(", "%28").replace(")", "%29")
    return url.replace(" ", "%20").replace("<", "%3C").replace(">", "%3E")


def label(markdown: str) -> str:
    """Write a link's text so that it cannot end the link."""
    if markdown.count("[") == markdown.count("]") and markdown.find("[") <= markdown.find("]"):
        return markdown
    return re.sub(r"(?<!\\)([\[\]])", r"\\\1", markdown)


def image_url(image: LexborNode, base: str) -> str | None:
    """Return the real address of an image, past lazy-loading placeholders; None for an icon."""
    attributes = image.attributes
    sizes = [attributes.get(name) or "" for name in ("width", "height")]
    if any(size.isdecimal() and int(size[:6]) <= 2 for size in sizes) or all(
        size.isdecimal() and int(size[:6]) <= _ICON_PIXELS for size in sizes
    ):
        return None
    sources = [attributes.get(name) or "" for name in _LAZY_SOURCES]
    sets = [attributes.get(name) or "" for name in _SOURCE_SETS]
    if image.parent is not None and image.parent.tag == "picture":
        sets += [source.attributes.get("srcset") or "" for source in image.parent.css("source")]
    for source in sources:
        if source.strip() and not _PLACEHOLDER.search(source):
            return _web_url(base, source)
    for candidates in sets:
        if not candidates.startswith("data:") and (found := _CANDIDATE.findall(candidates[:4000])):
            return _web_url(base, max(found, key=lambda pair: (len(pair[1]), pair[1]))[0])
    return None


def _web_url(base: str, reference: str) -> str | None:
    url = join_url(base, reference)
    return url if url and url.startswith(("http://", "https://")) else None
