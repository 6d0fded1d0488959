"""The address of the picture that an image element shows."""

import re

from selectolax.lexbor import LexborNode

from outrider import join_url

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx])?\s*(?:,\s+|,$|$|(?<=[wx]),)")
_PLACEHOLDER = re.compile(
    r"^data:|(?:blank|spacer|pixel|placeholder|transparent)\w*\.(?:gif|png|svg)"
)
_ICON_PIXELS = 32


def image_url(image: LexborNode, base: str) -> str | None:
    """Return the real address of an image, past lazy-loading placeholders; None for an icon."""
    attributes = image.attributes
    if is_icon_sized(image):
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


def is_icon_sized(image: LexborNode) -> bool:
    sizes = [image.attrs.sget(name) for name in ("width", "height")]
    return any(size.isdecimal() and int(size[:6]) <= 2 for size in sizes) or all(
        size.isdecimal() and int(size[:6]) <= _ICON_PIXELS for size in sizes
    )


def _web_url(base: str, reference: str) -> str | None:
    url = join_url(base, reference)
    return url if url and url.startswith(("http://", "https://")) else None
