"""The link that stands for an embedded page, document, video or recording."""

import re

from selectolax.lexbor import LexborNode

from outrider import join_url
from outrider_lib_html import inline, visible_text

KINDS = {
    **dict.fromkeys(("iframe", "amp-iframe"), "Embedded page"),
    **dict.fromkeys(("embed", "object"), "Embedded file"),
    **dict.fromkeys(("video", "amp-video", "lite-youtube", "amp-youtube"), "Video"),
    **dict.fromkeys(("audio", "amp-audio"), "Audio"),
}
_SOURCES = ("data-src", "data-lazy-src", "data-cookieblock-src", "data-cmp-src", "src", "data")
_CLUTTER_URL = re.compile(
    r"doubleclick\.|googlesyndication|googletagmanager|adsystem|adnxs|criteo|taboola|outbrain"
    r"|//ads?\.|/(?:ads?|adserver|adframe|pixel|beacon)[/.?]|captcha|challenges\.cloudflare"
    r"|facebook\.com/(?:tr\b|(?:v[\d.]+/)?plugins/(?:like|share|page|comments))"
    r"|(?:tweet|follow)_button|widgets\.wp\.com|disqus\.com|jetpack\.wordpress|comment[-/]i?frame"
    r"|/icons?/[^?]*\.svg",
    re.I,
)
_CLUTTER_NAME = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|adsbygoogle|aswift|sponsored|3rd party ad)(?![a-z])", re.I
)
_BANNER_SIZES = frozenset(
    ((300, 250), (336, 280), (728, 90), (970, 90), (970, 250), (468, 60), (320, 50), (160, 600))
)
# Anything smaller is a button or a tracker. An audio player is wide but flat.
_MIN_WIDTH, _MIN_HEIGHT = 120, 20
_MAX_TITLE_CHARS = 200


def embed_url(node: LexborNode, base: str) -> str | None:
    """Return None for ads, trackers, buttons and decoration."""
    if _is_clutter(node):
        return None
    if video := node.attrs.get("videoid") or node.attrs.get("data-videoid"):
        if "youtube" in (node.tag or ""):
            return join_url("https://www.youtube.com/", f"watch?v={video}")
    holders = [node, *node.css("source, embed")]
    references = [holder.attrs.sget(name) for holder in holders for name in _SOURCES]
    references += [each.attrs.sget("value") for each in node.css("param[name=movie], [name=src]")]
    references += [each.attrs.sget("href") for each in node.css("a[href]")]
    for reference in filter(None, map(str.strip, references)):
        url = join_url(base, reference)
        if url and url.startswith(("http://", "https://")):
            return None if _CLUTTER_URL.search(url) else url
    return None


def embed_link(node: LexborNode, url: str) -> str:
    title = " ".join(visible_text(_title(node)).split())[:_MAX_TITLE_CHARS] or KINDS[node.tag or ""]
    return f"[{inline.label(inline.escape(title))}]({inline.destination(url)})"


def _title(node: LexborNode) -> str:
    return node.attrs.sget("title") or node.attrs.sget("aria-label")


def _is_clutter(node: LexborNode) -> bool:
    attributes = node.attrs
    width, height = (_pixels(attributes.sget(name)) for name in ("width", "height"))
    if (width is not None and width < _MIN_WIDTH) or (height is not None and height < _MIN_HEIGHT):
        return True
    if (width, height) in _BANNER_SIZES and node.tag != "video" and not _title(node):
        return True
    is_backdrop = "autoplay" in attributes and "loop" in attributes and "controls" not in attributes
    if attributes.get("aria-hidden") == "true" or (is_backdrop and not _title(node)):
        return True
    names = [
        each.attrs.sget(name) for each in (node, node.parent or node) for name in ("id", "class")
    ]
    # "How ads are sold" is a video's title; "Advertisement" is an ad's.
    return bool(
        _CLUTTER_NAME.search(" ".join(names))
        or _CLUTTER_NAME.fullmatch(_title(node).removesuffix(" content"))
    )


def _pixels(size: str) -> int | None:
    size = size.strip().removesuffix("px")
    return int(size[:9]) if size.isdecimal() else None
