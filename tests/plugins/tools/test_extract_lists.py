import pytest

from support import failure

pytestmark = pytest.mark.anyio

ITEMS = {"items": [{"name": "string", "url": "string", "price": "number", "image": "string"}]}
LINKS = {"items": [{"name": "string", "url": "string"}]}
MENU = "".join(f'<li class=entry><a href="/c/{n}"><b>Department {n}</b></a>' for n in range(30))
PROSE = "<p>Our gauges are made by hand beside the river, and each is tested at the weir.</p>" * 4
NAMES = ["Brass staff gauge", "Steel float gauge", "Rain funnel", "Tide clock", "Flow meter"]


def page(main, around=""):
    return (
        f"<title>Fern</title><nav><ul>{MENU}</ul></nav><main><h1>Gauges</h1>{main}</main>{around}"
    )


def card(number, price="<span class=price>$12.50</span>"):
    return f"""<div class="card item-{number}"><a class=tag-link href=/sale>Sale</a>
        <img class=badge src=/new.png><img src=/{number}.jpg><div class=brand-name>Fern</div>
        <h3><a href=/p/{number}>{NAMES[number]}</a></h3>{price}<button>Add to cart</button></div>"""


@pytest.fixture
def extract(host):
    return lambda html, **arguments: host.call(
        "extract", {"html": html, "base_url": "a.test"} | arguments
    )


async def test_a_list_is_whole_across_sections_and_each_item_has_its_own_values(extract):
    rows = [(0, 1), (2, 3), (4,)]
    main = "".join(f"<h2>Shelf</h2><div class=row>{''.join(map(card, r))}</div>" for r in rows)
    reply = await extract(page(main), schema=ITEMS)
    assert reply["data"]["items"] == [
        {
            "name": name,
            "url": f"https://a.test/p/{number}",
            "price": 12.5,
            "image": f"https://a.test/{number}.jpg",
        }
        for number, name in enumerate(NAMES)
    ]
    assert "warnings" not in reply


@pytest.mark.parametrize(
    ("price", "amount"),
    [
        ("<span class=price><del>$20.00</del> $15.00</span>", 15),
        ("<p class=price>Was <s>$20</s> <b>$15</b></p>", 15),
        ('<span style="text-decoration: line-through">$20</span> <span>$15</span>', 15),
        ("<span class=price-old>$20</span> <span class=price>$15</span>", 15),
        ("<div class=price><span>$15</span><sup>99</sup></div>", 15.99),
        ("<span class=price>1.299,00 €</span>", 1299),
        ("<del class=price>$20</del> Sold out", None),
    ],
)
async def test_an_item_has_its_current_price(extract, price, amount):
    reply = await extract(page("".join(card(n, price) for n in range(4))), schema=ITEMS)
    assert [item["price"] for item in reply["data"]["items"]] == [amount] * 4


async def test_a_list_without_cards(extract):
    main = "".join(
        f"<h2><a href=/{n}>{name}</a></h2><time>2024-05-0{n + 1}</time>{PROSE}"
        for n, name in enumerate(NAMES)
    )
    reply = await extract(page(main), schema={"posts": [{"title": "string", "date": "string"}]})
    assert reply["data"]["posts"] == [
        {"title": name, "date": f"2024-05-0{n}"} for n, name in enumerate(NAMES, 1)
    ]


async def test_cards_without_titles(extract):
    main = "".join(
        f"<div class=quote><p class=text>Saying {n}</p><i class=author>Writer {n}</i></div>"
        for n in range(3)
    )
    reply = await extract(page(main), schema={"quotes": [{"text": "string", "author": "string"}]})
    assert reply["data"]["quotes"][2] == {"text": "Saying 2", "author": "Writer 2"}


async def test_a_menu_or_a_sidebar_is_no_list_and_the_reply_says_so(extract):
    aside = f"<aside>{''.join(map(card, range(4)))}</aside>"
    reply = await extract(page(PROSE, aside), schema=LINKS)
    assert reply["data"] == {"items": None}
    assert reply["warnings"][0].startswith("No list for `/items`")


@pytest.mark.parametrize(
    "html",
    [
        '<script type="application/ld+json">{"@type": "VideoObject", "name": "Unboxing"}</script><h1>Tide clock</h1>',
        f"<h1>Tide clock</h1>{PROSE}<dialog open><p>Title: Join our club</p></dialog>",
        f"<div role=dialog><h1 class=title>Get 10% off</h1></div><h1>Tide clock</h1>{PROSE}",
        f"<title>Tide clock</title><div class=newsletter-popup><p class=name>Join us</p></div>{PROSE}",
    ],
)
async def test_a_name_comes_from_no_video_or_pop_up(extract, html):
    assert (await extract(html, schema={"name": "string"}))["data"] == {"name": "Tide clock"}


@pytest.mark.parametrize(
    ("stated", "sku"),
    [("", None), ("<i data-product-id=777777></i><i data-product-id=123456></i>", "123456")],
)
async def test_a_sku_is_stated_by_the_page(extract, stated, sku):
    html = f"<h1>Tide clock</h1><span class=price>$9</span>{stated}"
    reply = await extract(html, named_schema="Product", base_url="https://a.test/clock-123456")
    assert reply["data"].get("sku") == sku


THING = '{"@type": "Product", "name": "A, ] // b", "sku": "BG-100"}'


@pytest.mark.parametrize(
    "block",
    [
        f"{THING};",
        f"/*<![CDATA[*/{THING}/*]]>*/",
        f"//<![CDATA[\n{THING}\n//]]>",
        f"<![CDATA[{THING}]]>",
        f"<!--\n{THING}\n-->",
        f"<!-- The product -->{THING}",
        f'{{"@type": "WebSite"}}\n{THING}',
        f"\ufeff{THING}}}",
        THING.replace("}", ', "note": "it\\\'s 5\\ cm\nlong", // why\n}'),
        THING.replace('"', "&quot;"),
    ],
)
async def test_flawed_json_ld_is_read(extract, block):
    html = f'<script type="application/ld+json">{block}</script><p>Gauge</p>'
    reply = await extract(html, named_schema="Product")
    assert (reply["data"]["name"], reply["data"]["sku"]) == ("A, ] // b", "BG-100")
    assert "warnings" not in reply


async def test_unreadable_json_ld_is_named(extract):
    blocks = (THING, '{"name": "A 5" gauge"}')
    reply = await extract(
        "".join(f'<script type="application/ld+json">{b}</script>' for b in blocks)
    )
    assert len(reply["data"]["jsonld"]) == 1
    assert reply["warnings"][0].startswith("JSON-LD block 2 ")


CELLS = "<tr><th>Day<th>Hours<tr><td>Monday<td>9 to 5"
MONTH = "<tr>" + "<th>D" * 7 + "".join("<tr>" * (d % 7 == 0) + f"<td>{d + 1}" for d in range(28))


@pytest.mark.parametrize(
    "html",
    [
        f"<div class=navheader><table>{CELLS}</table></div>",
        f'<table summary="Navigation footer">{CELLS}</table>',
        f'<table class="nowraplinks navbox-inner">{CELLS}</table>',
        f"<aside><table>{MONTH}</table></aside>",
        "<footer><table><tr><th>A<th>B<tr><td><a href=/a>About</a><td><a href=/b>Blog</a></table></footer>",
    ],
)
async def test_navigation_is_no_table_of_data(extract, html):
    assert (await failure(extract(html + PROSE, mode="tables"))).reason == "no_tables_detected"


async def test_facts_in_a_sidebar_are_a_table(extract):
    [table] = (await extract(f"<aside><table>{CELLS}</table></aside>", mode="tables"))["data"]
    assert table["rows"] == [{"Day": "Monday", "Hours": "9 to 5"}]


async def test_three_posts_are_a_list(extract):
    main = "".join(
        f"<article><h2><a href=/{n}>{name}</a></h2>{PROSE}</article>"
        for n, name in enumerate(NAMES[:3])
    )
    reply = await extract(page(main), schema=LINKS)
    assert [item["name"] for item in reply["data"]["items"]] == NAMES[:3]


@pytest.mark.parametrize(
    ("shown", "rating", "reviews"),
    [
        ('<span class=stars aria-label="4.5 out of 5 stars"></span><span>(120)</span>', 4.5, 120),
        ('<i title="Rated 3 out of 5"></i> 1,204 reviews', 3, 1204),
        ("<span class=stars></span>(8)", None, 8),
        ("4.2 (33)", 4.2, 33),
        ("(4.2)", 4.2, None),
    ],
)
async def test_a_count_of_reviews_is_not_the_rating(extract, shown, rating, reviews):
    main = "".join(card(n, f"<b>$5</b><div class=rating>{shown}</div>") for n in range(4))
    schema = {"items": [{"name": "string", "rating": "number", "reviews": "integer"}]}
    items = (await extract(page(main), schema=schema))["data"]["items"]
    assert [(item["rating"], item["reviews"]) for item in items] == [(rating, reviews)] * 4


async def test_stock_in_a_shop_s_words(extract):
    states = ["In stock", "Not in stock", "Only 2 left", "No longer available"]
    main = "".join(card(n, f"<b>$5</b><p class=stock>{s}</p>") for n, s in enumerate(states))
    reply = await extract(page(main), schema={"items": [{"name": "string", "in_stock": "boolean"}]})
    assert [item["in_stock"] for item in reply["data"]["items"]] == [True, False, True, False]


async def test_a_reduced_price_in_plain_text_and_a_price_of_zero(extract):
    prices = ["Was $60.00 Now $45.00", "$0", "Was $160 Now $60", "Was $60.00", "$12/mo"]
    main = "".join(card(n, f"<p class=price>{price}</p>") for n, price in enumerate(prices))
    reply = await extract(page(main), schema=ITEMS)
    assert [item["price"] for item in reply["data"]["items"]] == [45, 0, 60, None, 12]


@pytest.mark.parametrize(
    ("around", "entry"),
    [
        ("table", "<tr class='{level}'><td></td><td>{link} (Unix)</td><td>{said}</td></tr>"),
        ("dl", "<dt><span>{link}</span><span> — {said}</span></dt>"),
    ],
)
async def test_an_index_is_whole_and_has_its_descriptions(extract, around, entry):
    rows = [{"name": f"River gauge {n}", "description": f"reads the level {n}"} for n in range(40)]
    entries = "".join(
        entry.format(
            level="" if n % 4 else "sub",
            link=f"<a href=/{n}>{row['name']}</a>",
            said=row["description"],
        )
        for n, row in enumerate(rows)
    )
    schema = {"items": [{"name": "string", "description": "string"}]}
    reply = await extract(page(f"{PROSE}<{around}>{entries}</{around}>"), schema=schema)
    assert reply["data"]["items"] == rows


@pytest.mark.parametrize("cell", ["<ul><li>Old French<li>Occitan</ul>", "Old French<br>Occitan"])
async def test_a_list_in_a_cell_keeps_its_items_apart(extract, cell):
    main = f"<table><tr><th>Area<td>12<tr><th>Languages<td>{cell}</table>{PROSE}"
    reply = await extract(page(main), schema={"languages": ["string"]})
    assert reply["data"] == {"languages": ["Old French", "Occitan"]}
