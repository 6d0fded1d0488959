"""Choose the blocks that make up a page's main content."""

import re
from collections.abc import Sequence

import numpy as np

from .blocks import Block, Box
from .controls import AVAILABILITY
from .features import mark_landmarks, measure_blocks
from .layout import Array, Layout, by_key
from .model import trained
from .regions import CHROME
from .tokens import tokenize

_UNLIKELY = 0.3
_NEARLY_ALL = 0.9
# A page this small has little clutter, and the classifier saw few like it.
_PLAIN_BLOCKS = 30
_CODED_SHARE = 0.15
_SMALL_CHARS = 200
_KEPT_WHOLE = {"dl": 0.5, "td": _NEARLY_ALL}
_OFFER = re.compile(r"\b(?:ads?|advert\w*|promo\w*|sponsor\w*|newsletter|share|related|sidebar)\b")
_BUTTON_CHARS = 60 + len(" (disabled)")
_FORM_BLOCKS = 20
_CHAPTER_BLOCKS = 10


def choose(
    blocks: Sequence[Block],
    boxes: Sequence[Box],
    regions: Sequence[str],
    title: str,
    declared: Sequence[str],
) -> list[bool]:
    if not blocks:
        return []
    layout, tokens = Layout(blocks, boxes), tokenize(blocks, boxes, declared)
    chance = trained().chances(measure_blocks(blocks, title), mark_landmarks(boxes), layout, tokens)
    return decide(blocks, boxes, regions, layout, chance)


def decide(
    blocks: Sequence[Block],
    boxes: Sequence[Box],
    regions: Sequence[str],
    layout: Layout,
    chance: Array,
) -> list[bool]:
    """Take the likeliest blocks, and then mend what a reader would miss between them."""
    size = np.array([len(block.text) for block in blocks])
    links = np.array([block.link_chars for block in blocks])
    kind = np.array([block.kind for block in blocks])
    in_body = np.array([regions[block.box] not in CHROME for block in blocks])
    # A consent dialog can hold more text than the short page behind it.
    if size[in_body].sum() > _SMALL_CHARS:
        chance = np.where([regions[block.box] == "dialogs" for block in blocks], 0, chance)
    # Tables are mostly content, so the classifier also takes a pager that is laid out as one.
    is_navigation = np.array([regions[block.box] == "navigation" for block in blocks])
    chance = np.where(is_navigation & (kind == "table"), 0, chance)
    kept = _likeliest(np.where(size > 0, chance, 0), size) & (size > 0)
    body = _body(boxes, layout, kept, size)
    is_manual = _is_manual(blocks, kept)
    if is_manual:
        body = _widen(boxes, layout, body, links, size)
    inside = np.zeros(len(blocks), bool)
    inside[layout.start[body] : layout.end[body]] = True
    inside &= in_body
    kept |= (
        inside
        & ((kind == "code") | (kind == "table"))
        & ((chance > _UNLIKELY) | (links * 2 < size))
    )
    if is_manual or len(blocks) <= _PLAIN_BLOCKS:
        kept |= (
            inside
            & (size > 0)
            & ~_is_offer(blocks, boxes, layout.in_boxes(kept & (size > 0)))
            & np.array([regions[b.box] != "comments" for b in blocks])
        )
    kept |= inside & _in_the_flow(layout, kept, size) & (links * 2 < size) & (chance > _UNLIKELY)
    kept |= (
        inside
        & (kind == "heading")
        & (by_key(layout.section, kept * size) > size)
        & (chance > _UNLIKELY)
    )
    if (left_out := inside & (size > 0) & ~kept).any():
        kept |= left_out & _in_listed_data(boxes, layout, kept, links, size)
    if (images := inside & (kind == "image")).any():
        beside_text = layout.nearby(kept, (-1, 1))[0] > 0
        kept |= images & (beside_text | _in_the_flow(layout, kept, size))
    if not kept.any():
        return [True] * len(blocks)
    return list((kept | _buy_buttons(blocks, boxes, body, kept, in_body)).tolist())


def _buy_buttons(
    blocks: Sequence[Block], boxes: Sequence[Box], body: int, kept: Array, in_body: Array
) -> Array:
    """Mark the buttons in the main content that say whether a product can be had."""
    outer = body
    while outer and not _is_landmark(boxes[outer]):
        outer = boxes[outer].parent
    box = boxes[outer or boxes[body].parent]
    marked = np.zeros(len(blocks), bool)
    for index in range(box.start, box.end):
        block = blocks[index]
        if block.control_chars and len(block.text) <= _BUTTON_CHARS and in_body[index]:
            # In a card that was left out, such as another product's, it would mislead.
            is_in_content = kept[_around(blocks, boxes, block)].any()
            marked[index] = is_in_content and bool(AVAILABILITY.search(block.text))
    return marked


def _around(blocks: Sequence[Block], boxes: Sequence[Box], block: Block) -> slice:
    """Return the blocks of the nearest box that holds more text than its controls have."""
    box = boxes[block.box]
    while box is not boxes[0] and box.end - box.start <= _FORM_BLOCKS:
        plain = (b for b in blocks[box.start : box.end] if b.text and not b.control_chars)
        if box.tag != "form" and any(plain):
            break
        box = boxes[box.parent]
    return slice(box.start, box.end)


def _body(boxes: Sequence[Box], layout: Layout, kept: Array, size: Array) -> int:
    """Return the smallest box with nearly all that is kept, or the landmark close around it."""
    held, whole = layout.in_boxes(kept * size), layout.in_boxes(size)
    body = outer = int(np.flatnonzero(held >= _NEARLY_ALL * held[0])[-1])
    while outer:
        if _is_landmark(boxes[outer]) and (
            layout.size <= _PLAIN_BLOCKS or held[outer] * 2 >= whole[outer]
        ):
            return outer
        outer = boxes[outer].parent
    return body


def _is_manual(blocks: Sequence[Block], kept: Array) -> bool:
    """In a manual the shortest line may be the one that is needed, such as a function's name."""
    coded = np.array([block.kind == "code" or block.code_chars > 0 for block in blocks])
    return bool((coded & kept).sum() >= max(_CODED_SHARE * kept.sum(), 3))


def _widen(boxes: Sequence[Box], layout: Layout, body: int, links: Array, size: Array) -> int:
    """Go outwards, up to a landmark, while what that adds is prose and not a menu."""
    linked, whole = layout.in_boxes(links), layout.in_boxes(size)
    while (
        (outer := boxes[body].parent)
        and boxes[outer].tag != "body"
        and not _is_landmark(boxes[body])
    ):
        added = whole[outer] - whole[body]
        if added > _SMALL_CHARS and (linked[outer] - linked[body]) * 2 > added:
            break
        body = outer
    return body


def _is_landmark(box: Box) -> bool:
    return box.tag in ("main", "article") or "main" in box.names.split()


def _in_the_flow(layout: Layout, kept: Array, size: Array) -> Array:
    """Mark the blocks that stand between kept ones, in a group that is mostly kept."""
    group = layout.levels[0]
    running = np.concatenate([[0], np.cumsum(kept)])
    between = (running[:-1] > running[layout.start[group]]) & (
        running[1:] < running[layout.end[group]]
    )
    flowing: Array = between & (
        layout.in_boxes(kept * size)[group] * 2 > layout.in_boxes(size)[group]
    )
    return flowing


def _in_listed_data(
    boxes: Sequence[Box], layout: Layout, kept: Array, links: Array, size: Array
) -> Array:
    """Mark one-column tables with a header, and the lists and cells that are mostly kept."""
    marked = np.zeros(layout.size, bool)
    linked, held, whole = (layout.in_boxes(values) for values in (links, kept * size, size))
    for index, box in enumerate(boxes):
        if box.tag == "thead" and linked[box.parent] * 2 < whole[box.parent]:
            marked[boxes[box.parent].start : boxes[box.parent].end] = True
        elif box.tag in _KEPT_WHOLE and held[index] > _KEPT_WHOLE[box.tag] * whole[index]:
            marked[box.start : box.end] = True
    return marked


def _is_offer(blocks: Sequence[Block], boxes: Sequence[Box], kept_blocks: Array) -> Array:
    marked = [False]
    for index, box in enumerate(boxes[1:], 1):
        # A chapter on related fields or shared memory only has such a word in its id.
        is_named = bool(_OFFER.search(box.names)) and kept_blocks[index] < _CHAPTER_BLOCKS
        marked.append(marked[box.parent] or is_named)
    return np.array([marked[b.box] or b.control_chars * 2 > len(b.text) for b in blocks])


def _likeliest(chance: Array, size: Array) -> Array:
    """Keep the blocks that give the best expected F1, so a doubtful page still gets its best."""
    order = np.argsort(-chance)
    right, kept = np.cumsum((chance * size)[order]), np.cumsum(size[order])
    last = order[np.argmax(right / (kept + right[-1] + 1))]
    chosen: Array = chance >= min(chance[last], 0.5)
    return chosen
