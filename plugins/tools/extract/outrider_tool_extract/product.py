"""A product's price and code: from its markup, and from what a shopper sees where that fails."""

import re
from collections.abc import Iterator

from price_parser import Price
from selectolax.lexbor import LexborNode

from outrider import Json

from .source import Source, listed, text_of, words_of
from .values import machine_number

Found = tuple[Json | str, str]

_PRICE_WORDS = ("pric", "preis", "prix", "precio", "prezzo", "prijs", "cena", "cost")
_PRICED = ':is([id*="pric" i], [itemprop="price"], {})'.format(
    ", ".join(f'[class*="{word}" i]' for word in _PRICE_WORDS)
)
_NOT_CURRENT = re.compile(
    r"(?<![a-z])(?:old|was|rrp|msrp|uvp|save|unit)(?![a-z]{2}(?<!pr))|strike|crossed|line-through|original|"
    r"compare|list-?_?price|before|previous|saving|shipping|delivery|install?ment|monthly|mini-?cart|subtotal",
    re.I,
)
# Words that mark the figure after them as the price to pay, or as some other amount.
_TO_PAY = re.compile(
    r"(?:now|sale|sale price|current price|our price|special price|current bid|jetzt"
    r"|特價|特价|最低價|售價|价格|価格)\W*(?:\d+ ?折\W*)?$",
    re.I,
)
_NOT_TO_PAY = re.compile(
    r"(?:was|rrp|msrp|uvp|list price|retail|estimate|save|shipping|delivery|over|statt|excl\w*\.? \w+|"
    r"(?:without|ohne|sans|sin|bez|brez) \w+|原價|原价|定價|建議售價|市價)[^\w]*$",
    re.I,
)
_WAS_NOW = re.compile(r"\D*\d[\d., ]*\D*?\b((?:now|sale|our price|jetzt)\b.*)", re.I)
_ELSEWHERE = re.compile(
    r"related|recommend|similar|upsell|cross-?sell|carousel|recently|also|menu|mini-?cart|footer",
    re.I,
)
_AMOUNT = re.compile(
    r"(?:[$€£¥₹₽₩₪]|\b(?:USD|EUR|GBP|CHF|Rs\.?|R\$))\s?\d"
    r"|\d\s?(?:[€₽₪円元$£]|(?:zł|k[rn]|Kč|руб|грн|р|lei|Ft|TL|EUR|USD)\b)",
    re.I,
)
_GOODS = r"(?:produ[ckt]\w*|prodotto|produit|arti[ck]\w*|artículo|item|post|listing|stock|catalog\w*|style)"
_CODE_LABEL = re.compile(
    rf"(?:(?<![^\W\d])(?:sku|{_GOODS}[ -]?(?:code|number|nummer|n[or]\b\.?|id\b|#|ref\b)|"
    rf"(?:id|[ck][óo]d(?:igo|ice|e)?\b\.?) (?:d[eo]l? )?{_GOODS}|[ck][óo]d(?:igo|ice)?\b|"
    r"art[.-]{0,2} ?n[ro]\b|bestell-?n(?:r|ummer)|r[ée]f(?:[ée]rence|erencia|erência)?\b|"
    r"[šs]ifra|артикул|код(?: товара)?|varenummer|cikkszám|ürün kodu|מק.ט|קוד מוצר)"
    r"|商品(?:番号|コード|編號|编号)|品番|[货貨][号號]|상품 ?코드)"
    r"[\s:：#№.]{1,40}((?=[\w./-]{0,30}\d)[A-Za-z0-9][\w./-]{1,40}(?<![./-]))",
    re.I,
)
_ID_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product-id", "data-productid", "data-pid")
_CURRENCIES = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₽": "RUB",
    "zł": "PLN",
    "R$": "BRL",
    "US$": "USD",
}
_AWAY = ("a", "nav", "header", "footer")
_ANCESTORS = 12


def has_amount(text: str) -> bool:
    return bool(_AMOUNT.search(text))


def products(source: Source) -> list[tuple[str, Json]]:
    """The page's own product first; others in its markup are recommendations."""
    heading = set(source.heading.lower().split())

    def likeness(pair: tuple[str, Json]) -> float:
        name = set(words_of(pair[1].get("name")).lower().split())
        return round(len(name & heading) / len(name | heading), 1) if name else 0.3

    found = sorted(
        source.of_type(r"(?:individual|some)?products?(?:group|model)?|book|vehicle|car"),
        key=likeness,
        reverse=True,
    )
    return [
        pair
        for pair in found
        if likeness(pair) >= likeness(found[0]) - 0.2 and (len(found) < 4 or likeness(pair) >= 0.3)
    ]


def _offers(product: Json) -> Iterator[Json]:
    for holder in (product, *listed(product.get("hasVariant"))):
        for offer in (
            listed(holder.get("offers") or holder.get("Offers")) if isinstance(holder, dict) else ()
        ):
            if isinstance(offer, dict):
                yield offer
                inner = [*listed(offer.get("priceSpecification")), *listed(offer.get("offers"))]
                yield from (each for each in inner if isinstance(each, dict))
    yield product


def _declared_prices(source: Source) -> Iterator[tuple[object, object, str]]:
    offers = [(syntax, offer) for syntax, product in products(source) for offer in _offers(product)]
    for syntax, offer in offers or source.of_type("(?:aggregate)?offer")[:1]:
        yield (
            words_of(offer.get("price") or offer.get("lowPrice")),
            words_of(offer.get("priceCurrency")),
            syntax,
        )
    for prefix in ("product:sale_price", "product:price", "og:price"):
        yield source.meta.get(f"{prefix}:amount"), source.meta.get(f"{prefix}:currency"), "meta"


def _lineage(node: LexborNode) -> Iterator[LexborNode]:
    current: LexborNode | None = node
    while current is not None and current.tag not in ("body", "html"):
        yield current
        current = current.parent


def _names(node: LexborNode) -> str:
    return f"{node.attrs.sget('class')} {node.id or ''}"


def _is_former(node: LexborNode) -> bool:
    return node.tag in ("del", "s", "strike") or bool(
        _NOT_CURRENT.search(f"{_names(node)} {node.attrs.sget('style')}")
    )


def _before(text: str, amount: str) -> str:
    current = _without_former(text)
    return text.removesuffix(current) + current.partition(amount)[0]


def _lead_in(node: LexborNode, amount: str) -> str:
    """Return the words just before a figure."""
    text, before = _before(text_of(node), amount), node
    for _ in range(6):
        if len(text) > 20 or (before := before.prev or before.parent or node).tag == "body":
            break
        if not before.css_first("*") or before.mem_id not in {n.mem_id for n in _lineage(node)}:
            text = f"{text_of(before)} {text}"
    return text[-40:]


def _without_former(text: str) -> str:
    """Leave "Now $45" of "Was $60 Now $45"."""
    found = _WAS_NOW.fullmatch(text)
    return found[1] if found and has_amount(found[1]) else text


def seen_prices(
    root: LexborNode, title: LexborNode | None, *, may_be_free: bool = False
) -> list[Price]:
    """Return the current prices, those nearest to the title first.

    On a whole page, zero is mostly the total of an empty cart.
    """
    around = {node.mem_id: depth for depth, node in enumerate(_lineage(title))} if title else {}
    leaves = root.css("span, b, strong, em, p, div, td, li, h2, h3, h4, font")
    unnamed = [
        n
        for n in leaves
        if len(text := n.text(deep=False).strip()) < 50
        and text
        and _AMOUNT.search(text if n.child is None or n.child.next is None else n.text()[:200])
    ]
    ranked: list[tuple[tuple[bool, bool, bool, int], int, Price]] = []
    for is_named, nodes in ((True, root.css(_PRICED)), (False, unnamed)):
        for node in nodes[:400]:
            text = re.sub(r"(?<=\d) ?([.,]) ?(?=\d\d\b)", r"\1", text_of(node))
            if len(text) > 50 or "%" in text:
                continue
            price = Price.fromstring(_without_former(text))
            is_free = may_be_free and is_named and price.amount == 0 and has_amount(text)
            if not (price.amount or is_free):
                continue
            own = [n for n in _lineage(node) if n.mem_id not in around and n.mem_id != root.mem_id][
                :_ANCESTORS
            ]
            lead_in = _lead_in(node, price.amount_text or "")
            if any(map(_is_former, [*own[:2], *node.css("del, s, [class]")])) or _NOT_TO_PAY.search(
                lead_in
            ):
                continue
            is_called = bool(_TO_PAY.search(lead_in))
            if not (price.currency or re.fullmatch(r"[\d., ]+", text)):
                continue
            distance = next(
                (around[n.mem_id] for n in _lineage(node) if n.mem_id in around), len(around)
            )
            elsewhere = any(_ELSEWHERE.search(_names(n)) or n.tag in _AWAY for n in own)
            order = (
                elsewhere,
                not price.amount,
                not (price.currency or is_called),
                distance + 2 * (not is_named) - 3 * is_called,
            )
            ranked.append((order, len(ranked), price))
    return [price for (elsewhere, *_), _, price in sorted(ranked) if not (elsewhere and title)]


def price(source: Source) -> Found | None:
    body = source.seen.body
    titles = [h for h in source.seen.css("h1") if text_of(h) == source.heading]
    seen = seen_prices(body, titles[0] if titles else None) if body else []
    symbol = next((each.currency for each in seen if each.currency), None)
    former = {
        Price.fromstring(text_of(n)).amount_float
        for n in source.seen.css(f":is(del, s, {_PRICED})")[:400]
        if _is_former(n)
    }
    for text, currency, origin in _declared_prices(source):
        # Markup is often left at the price before a sale.
        if (amount := machine_number(text)) and not (
            seen and amount in former - {p.amount_float for p in seen}
        ):
            return {
                "amount": amount,
                "currency": currency or _CURRENCIES.get(symbol or "", symbol),
            }, origin
    if seen and seen[0].amount_float:
        return {
            "amount": seen[0].amount_float,
            "currency": _CURRENCIES.get(symbol or "", symbol),
        }, "page"
    return None


def sku(source: Source) -> Found | None:
    declared = [
        (found[1] if (found := _CODE_LABEL.match(code)) else code, syntax)
        for syntax, product in products(source)
        for holder in (product, *_offers(product))
        if (code := words_of(holder.get("sku")))
    ]
    # With spaces in it, a declared code is often the product's name.
    if declared and " " not in declared[0][0]:
        return declared[0]
    text = source.seen.body.text() if source.seen.body else ""
    start = max(text.find(source.heading[:30]), 0)
    if found := _CODE_LABEL.search(text, start) or _CODE_LABEL.search(text):
        return found[1], "page"
    for node in source.seen.css('[itemprop="sku"], [class*="sku" i], [id*="sku" i]')[:20]:
        if re.fullmatch(
            r"(?=.*\d)[\w./-]{3,40}", code := node.attrs.get("content") or text_of(node)
        ):
            return code, "page"
    declared += [
        (words_of(product.get("productID")).rpartition(":")[2], syntax)
        for syntax, product in products(source)
    ]
    declared.append((source.meta.get("product:retailer_item_id", ""), "meta"))
    declared.append((_stated_id(source), "page"))
    return next((pair for pair in declared if pair[0]), None)


def _stated_id(source: Source) -> str:
    """Recommended products state their ids too. The page's own is the one that its address has."""
    in_address = set(re.findall(r"[^\W_]{4,}", source.address))
    for name in _ID_ATTRIBUTES:
        for node in source.served.css(f"[{name}]"):
            if (code := node.attrs.sget(name)) in in_address and not code.isalpha():
                return code
    return ""
