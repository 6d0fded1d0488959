"""Find the frames that hold a page's content, so that they can be read with it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from outrider import Document, Json, join_url, origin_of, without_anchor
from outrider_lib_html import inline

# Below this many pixels, a frame is a button, a counter or a tracker.
_MIN_SIDE = 150
_MAX_FRAMES = 4


def _address(node: LexborNode, base: str) -> str | None:
    url = join_url(base, node.attrs.sget("src").strip())
    return without_anchor(url) if url and url.startswith(("http:", "https:")) else None


def _is_small(node: LexborNode) -> bool:
    sides = (node.attrs.sget(name).removesuffix("px") for name in ("width", "height"))
    return any(side.isdecimal() and int(side[:9]) < _MIN_SIDE for side in sides)


def own_frames(tree: LexborHTMLParser, base: str, url: str) -> list[str]:
    """Return the site's own frames that a reader would see. Others' are only linked."""
    nodes = [node for node in tree.css("frame[src], iframe[src]") if not _is_small(node)]
    urls = dict.fromkeys(filter(None, (_address(node, base) for node in nodes)))
    return [each for each in urls if each != url and origin_of(each) == origin_of(url)][
        :_MAX_FRAMES
    ]


def frameset(
    tree: LexborHTMLParser, base: str, url: str, title: str, metadata: Json, links: list[str]
) -> Document | None:
    """Return a frameset as the list of its frames; None for any other page."""
    names = {
        address: node.attrs.sget("title") or node.attrs.sget("name") or "Frame"
        for node in tree.css("frameset frame[src]")
        if (address := _address(node, base))
    }
    if not names:
        return None
    lines = [
        f"- [{inline.label(inline.escape(' '.join(name.split())))}]({inline.destination(address)})"
        for address, name in names.items()
    ]
    return Document("\n".join(lines), title, metadata, links, frames=own_frames(tree, base, url))
