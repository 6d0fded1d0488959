"""Keep what stands beside the text and belongs to it: captions, infoboxes and footnotes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from .blocks import Box
from .regions import CHROME
from .selection import Selection, is_link, name_words

_CAPTIONS = frozenset(("figcaption", "caption", "thumbcaption", "gallerytext", "cutline"))
_CAPTION_BLOCKS = 6
_FIGURE_BLOCKS = 12
_FIGURE_DEPTH = 6
_INFOBOXES = frozenset(("infobox", "taxobox", "sinottico", "wikitable", "factbox", "factfile"))
_NOTES = frozenset("footnote footnotes endnote endnotes sidenote marginnote".split())
_NOTE_LISTS = _NOTES | frozenset("references reflist refbegin bibliography citation".split())


def keep_captions(page: Selection, start: int) -> None:
    """Keep the caption of each kept figure, and the captioned figures within the content."""
    seen = {block.text for block, keep in zip(page.blocks, page.kept, strict=True) if keep}
    for holder, caption in _captions(page, start):
        figure = _figure(page, holder, caption)
        if figure is None or page.is_clutter(holder):
            continue
        shown = [
            index
            for index in range(figure.start, figure.end)
            if page.blocks[index].images or page.blocks[index].kind in ("table", "code")
        ]
        lines = [i for i in caption if page.blocks[i].text and not page.blocks[i].control_chars]
        if not any(page.kept[index] for index in shown):
            # A teaser stands inside a link, and a gallery repeats its slides.
            is_teaser = all(is_link(page.blocks[i]) and not page.blocks[i].links for i in lines)
            is_new = any(page.kept[i] or page.blocks[i].text not in seen for i in lines)
            if is_teaser or not is_new or not start <= figure.start <= page.last + 1:
                continue
            page.keep(shown[:1])
        said = {page.blocks[i].text for i in range(figure.start, figure.end) if page.kept[i]}
        for index in lines:
            if (text := page.blocks[index].text) not in said:
                page.keep([index])
                said.add(text)
        seen |= said


def _captions(page: Selection, start: int) -> Iterator[tuple[int, range]]:
    """Yield each caption's box and blocks."""
    for index in page.named(_CAPTIONS, _CAPTION_BLOCKS):
        box = page.boxes[index]
        # "Caption" is also a common name for small print.
        if box.tag in ("figcaption", "caption", "figure") or _is_under_image(page, box.start):
            yield index, range(box.start, box.end)
    for index in range(start, page.last + 1):
        block = page.blocks[index]
        if not page.kept[index] and any("caption" in names for names in block.names):
            if _is_under_image(page, index):
                yield block.box, range(index, index + 1)


def _is_under_image(page: Selection, index: int) -> bool:
    return any(block.images for block in page.blocks[max(index - 1, 0) : index + 1])


def _figure(page: Selection, holder: int, caption: range) -> Box | None:
    for index in islice(page.outwards(holder), _FIGURE_DEPTH):
        box = page.boxes[index]
        if box.end - box.start > _FIGURE_BLOCKS:
            break
        if box.tag in ("figure", "table") or any(
            b.images for b in page.blocks[box.start : box.end]
        ):
            return box
    # A caption may also follow its image in the flow of the text.
    if caption.start and page.blocks[caption.start - 1].kind == "image":
        return Box("figure", "", holder, caption.start - 1, caption.stop)
    return None


def keep_infoboxes(page: Selection, start: int) -> None:
    """Keep boxes of facts, and tables amid the text, although their values are links."""
    for index in page.named(_INFOBOXES):
        box = page.boxes[index]
        inside = range(box.start, box.end)
        # Page builders give the name "infobox" to a `div` with an icon and a slogan.
        is_data = box.tag != "div" or any(
            page.blocks[i].kind == "table" or page.boxes[page.blocks[i].box].tag in ("th", "dt")
            for i in inside
        )
        is_data = is_data or "infobox" not in name_words(box.names)
        if is_data and box.end > start and not page.is_clutter(box.parent):
            page.keep(inside)
    for index in range(start, page.last):
        block = page.blocks[index]
        if block.kind == "table" and not page.kept[index] and not page.is_clutter(block.box):
            if page.kept[index - 1] and page.kept[index + 1] and not block.anchor_chars:
                page.keep([index])


def keep_footnotes(page: Selection, targets: Iterable[range]) -> None:
    """Keep notes that are named as such, and `targets`, the blocks that note marks lead to."""
    for index in page.named(_NOTE_LISTS):
        box = page.boxes[index]
        if box.end <= page.first or page.regions[index] in CHROME or page.is_clutter(index):
            continue
        inside = range(box.start, box.end)
        is_list = any(frame.is_item for i in inside for frame in page.blocks[i].frames)
        if is_list or not _NOTES.isdisjoint(name_words(box.names)):
            page.keep(i for i in inside if not page.blocks[i].control_chars)
    for target in targets:
        if page.first < target.start < len(page.blocks) and len(target) <= _CAPTION_BLOCKS:
            if page.regions[page.blocks[target.start].box] in ("other", "footer", "sidebar"):
                page.keep(target)
