"""Keep a product's price and facts, which are too short to look like content."""

import re
from collections.abc import Iterator, Sequence

from .blocks import Box
from .controls import AVAILABILITY
from .selection import Selection, is_link, name_words

_TYPES = frozenset(("Product", "ProductGroup", "product", "og:product", "product.item"))
_ARTICLE_TYPES = frozenset(("NewsArticle", "BlogPosting", "CollectionPage"))
_CURRENCY = (
    r"(?:[$£€¥￥₹₩₽₺₪฿₫円元]|\b(?:USD|EUR|GBP|CAD|AUD|CHF|SEK|NOK|DKK|PLN|Rs|kr|zł|Kč)\b\.?)"
)
_PRICE = re.compile(rf"{_CURRENCY} ?\d|\d(?:[.,]-)? ?{_CURRENCY}")
_CONDITION = re.compile(r"shipping|delivery|orders? over|/mo|payments|instal+ments|coupon", re.I)
_EMPTY_CART = re.compile(r"[^1-9]*")
_FACT = re.compile(r"[^\W\d][^:.!?]{1,30}[:：](?: ?(?P<value>\S.*))?")
_FACT_BOXES = frozenset("specs specifications attributes sku stock availability".split())
_OTHER_PRODUCTS = frozenset("bundle card carousel slider swiper cross reviews review".split())
_LINE_CHARS = 120
_PRICE_BLOCKS = 6
_CARD_BLOCKS = 15
_FACT_BLOCKS = 60
# An undeclared product has its buy button, and any product its last facts, this close.
_NEAR_BLOCKS = 30


def keep_product(page: Selection, start: int, declared: Sequence[str]) -> None:
    if not _is_product(page, start, declared):
        return
    price = _price(page, start)
    end = min(max(page.last, price or 0) + _NEAR_BLOCKS, len(page.blocks))
    seen = {block.text for block, keep in zip(page.blocks, page.kept, strict=True) if keep}
    groups = [] if price is None else [_price_lines(page, price)]
    room = _FACT_BLOCKS
    for group in (*groups, *_facts(page, start, end)):
        texts = [page.blocks[index].text for index in group]
        # Shops repeat these for small screens and in a bar that follows the reader.
        if len(group) <= room and not seen.issuperset(texts):
            room -= sum(not page.kept[index] for index in group)
            seen.update(texts)
            page.keep(group)


def _is_product(page: Selection, start: int, declared: Sequence[str]) -> bool:
    if not _TYPES.isdisjoint(declared) and _ARTICLE_TYPES.isdisjoint(declared):
        return True
    if any(
        "schema.org/Product" in page.boxes[i].names for i in page.outwards(page.blocks[start].box)
    ):
        return True
    near = page.blocks[start : start + _NEAR_BLOCKS]
    return any(block.control_chars and AVAILABILITY.search(block.text) for block in near)


def _is_own(page: Selection, box: int, start: int) -> bool:
    """Say whether a box is about the page's product, and not about one that is offered with it."""
    if page.is_clutter(box, allowed=("other", "header", "sidebar")):
        return False
    for index in page.outwards(box):
        if page.boxes[index].start <= start < page.boxes[index].end:
            break
        if not _OTHER_PRODUCTS.isdisjoint(name_words(page.boxes[index].names)):
            return False
        if _is_card(page, page.boxes[index]):
            return False
    return True


def _is_card(page: Selection, box: Box) -> bool:
    """Another product's card opens with its picture, and links to it by name."""
    if box.end - box.start > _CARD_BLOCKS or page.holds_content(box):
        return False
    blocks = page.blocks[box.start : box.end]
    return any(b.images and b.links for b in blocks[:2]) and any(map(is_link, blocks))


def _price(page: Selection, start: int) -> int | None:
    """Find the price close to the headline; further off, only one with a buy button counts."""
    below = [index for index in range(start, len(page.blocks)) if page.blocks[index].text]
    above = range(start - 1, max(start - _FACT_BLOCKS, 0) - 1, -1)
    for index in (*below[:_NEAR_BLOCKS], *above[:_PRICE_BLOCKS]):
        if _is_price(page, index, start):
            return index
    for index in (*above[_PRICE_BLOCKS:], *below[_NEAR_BLOCKS:]):
        if _is_price(page, index, start):
            following = page.blocks[index : index + _NEAR_BLOCKS]
            return index if any(AVAILABILITY.search(block.text) for block in following) else None
    return None


def _is_price(page: Selection, index: int, start: int) -> bool:
    block = page.blocks[index]
    if len(block.text) > _LINE_CHARS or is_link(block) or not _PRICE.search(block.text):
        return False
    if _EMPTY_CART.fullmatch(block.text) or (index < start and page.regions[block.box] == "header"):
        return False
    names = " ".join([page.boxes[block.box].names, *block.names, block.text]).lower()
    is_bare = sum(map(str.isalpha, block.text)) * 2 <= len(block.text)
    is_named = "price" in names and not _CONDITION.search(block.text)
    return (is_bare or is_named) and _is_own(page, block.box, start)


def _price_lines(page: Selection, price: int) -> list[int]:
    """A price comes with its label, and with the price before or after a discount."""
    lines = range(price, price + 1)
    for index in page.outwards(page.blocks[price].box):
        box = page.boxes[index]
        if box.end - box.start > _PRICE_BLOCKS:
            break
        lines = range(box.start, box.end)
    distinct = {page.blocks[index].text: index for index in reversed(lines)}
    return [index for text, index in distinct.items() if 0 < len(text) <= _LINE_CHARS]


def _facts(page: Selection, start: int, end: int) -> Iterator[Sequence[int]]:
    """Yield specifications, tables, and lines such as `Weight: 2 kg`."""
    for index in page.named(_FACT_BOXES, _FACT_BLOCKS):
        box = page.boxes[index]
        if start < box.start and _is_own(page, index, start):
            yield [i for i in range(box.start, box.end) if _is_plain(page, i)]
    for index in range(start, end):
        lines = _fact_at(page, index)
        if lines and all(_is_plain(page, i) for i in lines):
            # Taken out of its place, a further price would be read as the product's.
            is_price = page.blocks[index].kind != "table" and _PRICE.search(
                page.blocks[lines[-1]].text
            )
            if not is_price and _is_own(page, page.blocks[index].box, start):
                yield lines


def _fact_at(page: Selection, index: int) -> range | None:
    block = page.blocks[index]
    if block.kind == "table":
        return None if is_link(block) else range(index, index + 1)
    fact = _FACT.fullmatch(block.text) if len(block.text) <= _LINE_CHARS else None
    if fact and fact["value"]:
        return range(index, index + 1)
    box = page.boxes[block.box]
    row = page.boxes[box.parent]
    is_labelled = fact and (row.start, row.end) == (index, index + 2)
    if index + 1 < row.end and (is_labelled or box.tag == "dt"):
        return range(index, index + 2) if len(page.blocks[index + 1].text) <= _LINE_CHARS else None
    return None


def _is_plain(page: Selection, index: int) -> bool:
    block = page.blocks[index]
    return bool(block.text) and not block.control_chars
