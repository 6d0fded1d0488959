import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from outrider import View
from outrider_extractor_html.document import convert
from outrider_lib_html import keep_visible, parse, read_grid

URL = "https://a.test/page"
PROSE = "<p>A gauge measures the depth of the river, and the logger sends a reading each hour.</p>"


def whole(html):
    return convert(html, URL, View("page")).markdown


def grid(html):
    tree = parse(html)
    keep_visible(tree)
    return read_grid(tree.css_first("table"), lambda cell: " ".join(cell.text().split()))


def filtered(text, key=0x4B):
    return bytes([key, *(byte ^ key for byte in text.encode())]).hex()


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol type=a start=26><li>x<li>y</ol>", "- z. x\n- aa. y"),
        ("<ol type=I reversed start=4><li>x<li type=a>y</ol>", "- IV. x\n- c. y"),
        ('<ul style="list-style: upper-latin inside"><li>x</ul>', "- A. x"),
        ('<ol class="lowerroman"><li>x</ol>', "- i. x"),
        ("<style>ol ol{list-style-type:lower-alpha} ol ol ol{list-style:decimal}</style><ol><li>x<ol><li>y<ol><li>z", "1. x\n   - a. y\n     1. z"),
        ("<ol type=a><li><pre>x</pre></ol>", "- a.\n  ```\n  x\n  ```"),
        ("<ul><li><p><input type=checkbox checked disabled> x<li><p><input type=checkbox> y</ul>", "- [x] x\n- [ ] y"),
        ("<ul><li><label><input type=checkbox checked></label><div><p>x</div></ul>", "- [x] x"),
        ("<ul><li><input type=checkbox id=menu>Shop</ul>", "- Shop"),
        ("<p><input type=checkbox checked disabled> x</p>", "[x] x"),
        ("<style>.l{display:block}</style><pre><span class=l>a</span><span class=l>b<span>c</span></span></pre>", "```\na\nbc\n```"),
        ('<pre><span style="display:flex">a\n</span><span style="display: block">b</span>c</pre>', "```\na\nb\nc\n```"),
        ("<style>.l{display:inline-block}</style><pre><span class=l>a</span>b</pre>", "```\nab\n```"),
        ("<style>p .p{text-decoration:line-through}p .p.now{text-decoration:none}</style><p><span class=p>$9</span> <span class='p now'>$5</span>", "~~$9~~ $5"),
        ("<style>.p[data-v-1]{color:red;text-decoration-line:line-through}</style><p class=p data-v-1>$9", "~~$9~~"),
        ("<style>@media print{.p{text-decoration:line-through}} .p:hover{text-decoration:line-through}</style><p class=p>$9", "$9"),
        (f'<p>Pin <code><a href="/cdn-cgi/l/email-protection" data-cfemail="{filtered("pkg@4.2.1")}">[email protected]</a></code>', "Pin `pkg@4.2.1`"),
        (f'<a href="/cdn-cgi/l/email-protection#{filtered("jo@b.test")}">Write</a>', "[Write](mailto:jo@b.test)"),
        (f'<span data-cfemail="{filtered("<b>é@x")}"></span> <span data-cfemail="zz">kept</span>', "\\<b>é@x kept"),
        ('<h2>Course<span class="mw-editsection">[<a href="?action=edit&section=1">edit</a>]</span></h2>', "## Course"),
        ('<p><a href="/w?title=Exe&action=edit&redlink=1">Exe</a> <a href="/w?action=edit&section=2">edit</a>', "Exe"),
        ("<table><tr><td rowspan=2><img src=n.png width=24 height=24 alt=[Note]><th>Note<tr><td><p>Mind the gap.</table>", "Note\n\nMind the gap."),
    ],
)  # fmt: skip
def test_what_a_reader_sees_is_written(html, markdown):
    assert whole(html) == markdown


@pytest.mark.parametrize(
    ("yes", "no", "values"),
    [
        ("<svg></svg><span class=sr-only>Included</span>", "<span class=visually-hidden>Not included</span>", ["Included", "Not included"]),
        ("<svg aria-label=Yes></svg>", "<svg><title>No</title></svg>", ["Yes", "No"]),
        ("<img src=a.png alt=Yes>", "<span title=Never><i></i></span>", ["Yes", "Never"]),
        ("<img src=/i/green-tick.png>", "<img src=cross.svg alt=''>", ["✓", "✗"]),
        ("<i class='fa-solid fa-circle-check'></i>", "<i class='bi bi-x-lg'></i>", ["✓", "✗"]),
        ("<svg><use xlink:href='#icon-check'/></svg>", "<svg data-testid=CloseIcon></svg>", ["✓", "✗"]),
        ("<svg><path d='M1'/></svg>", "<svg class=text-red-500><path d='M2'/></svg>", ["(icon 1)", "(red icon 2)"]),
        ("<i class=icon-y style='text-indent:-9999px'>Yes</i>", "<i class=icon-n>No</i>", ["Yes", "No"]),
        ("<input type=checkbox checked disabled>", "<input type=checkbox disabled>", ["✓", "✗"]),
        ("<span role=img aria-label=yes>✅</span>", "❌", ["✅", "❌"]),
        ("<svg class=hidden aria-label=No></svg><svg aria-label=Yes></svg>", "<span class=no-wrap></span>", ["Yes", ""]),
        ("5<span class=sr-only>unseen</span>", f"<span class=sr-only>{'unseen ' * 20}</span>", ["5", ""]),
    ],
)  # fmt: skip
def test_icon_cells_differ(yes, no, values):
    html = f"<table><tr><th>Feature<th>Farm<th>Free<tr><td>Alerts<td>{yes}<td>{no}</table>"
    assert grid(html).rows == [["Alerts", *values]]
    assert whole(html).endswith(f"| Alerts | {values[0]} | {values[1]} |")


def test_icons_in_a_table_made_of_roles():
    cells = ("<svg></svg>", "Alerts", "<i class='fa fa-check'></i>")
    row = "".join(f"<div role=cell>{cell}</div>" for cell in cells)
    assert whole(f"<div role=table><div role=row>{row}</div></div>") == "Alerts\n\n✓"


def test_a_photograph_in_a_cell_stays_an_image():
    html = "<table><tr><th>Kit<th>Photo<tr><td>Gauge<td><img src=check-valve.jpg alt=Valve></table>"
    assert "![Valve](https://a.test/check-valve.jpg)" in whole(html)


@pytest.mark.parametrize(
    ("rows", "has_header"),
    [
        ("Plan,Rent;Garden,9 EUR;Farm,85 EUR", True),
        ("Flag,Meaning;-v,Say more", True),
        ("River,Source,Mouth;Exe,Exmoor,Exmouth", True),
        ("River,2020,2021;Exe,4,5", True),
        ("<b>Kit</b>,<b>Maker</b>;Gauge,Acme", True),
        ("Brand,Acme;Weight,2 kg;Height,3 cm", False),
        ("<b>Brand</b>,Acme;<b>Colour</b>,Red", False),
        ("Exe,Devon,96;Wye,Powys,250", False),
        ("Exe,Devon,open;Dart,Devon,shut", False),
        ("Brand:,Acme,Colour:,Red;Size:,Large,Finish:,Matt", False),
    ],
)
def test_a_first_row_of_plain_cells(rows, has_header):
    found = grid("<table><tr><td>" + rows.replace(";", "<tr><td>").replace(",", "<td>"))
    assert bool(found.headers) == has_header
    assert len(found.rows) == rows.count(";") + 1 - has_header


@pytest.mark.parametrize(
    ("html", "link"),
    [
        ('<iframe title="How ads] work" src="//b.test/v"></iframe>', "[How ads\\] work](https://b.test/v)"),
        ('<iframe src="about:blank" data-src="/map"></iframe>', "[Embedded page](https://a.test/map)"),
        ("<video controls><source src=a.mp4>No video</video>", "[Video](https://a.test/a.mp4)"),
        ("<audio src=a.mp3 aria-label=Talk></audio>", "[Talk](https://a.test/a.mp3)"),
        ("<object data=a.pdf><embed src=a.pdf></object>", "[Embedded file](https://a.test/a.pdf)"),
        ("<lite-youtube videoid=abc></lite-youtube>", "[Video](https://www.youtube.com/watch?v=abc)"),
        ("<object data=/icon/star.svg></object>", None),
        ("<iframe src=/t width=1 height=1></iframe>", None),
        ("<iframe src=//ad.doubleclick.net/x></iframe>", None),
        ("<div class=ad-slot><iframe src=/x></iframe></div>", None),
        ("<iframe src=/x title=Advertisement></iframe>", None),
        ("<iframe src='javascript:go()'></iframe>", None),
        ("<video src=a.mp4 autoplay loop muted></video>", None),
    ],
)  # fmt: skip
def test_an_embed_leaves_a_link_in_its_place(html, link):
    page = f"<main>{PROSE}{html}{PROSE.replace('gauge', 'weir')}</main>"
    assert convert(page, URL, View()).markdown.split("\n\n")[1:-1] == ([link] if link else [])


@given(st.sampled_from("aAiI1"), st.integers(0, 5000), st.integers(1, 4))
def test_a_list_of_any_type_is_a_list_in_markdown(kind, start, items):
    markdown = whole(f"<ol type={kind} start={start}>{'<li><p>x<p>y' * items}</ol>")
    rendered = MarkdownIt().render(markdown)
    assert rendered.count("<li>") == items
    assert "<code>" not in rendered


def test_a_pager_that_is_a_table_is_left_out():
    pager = (
        '<div class="navheader"><table><tr><th colspan="3">9.4. Weirs<tr><td><a href="a">Prev</a>'
        '<th>Chapter 9. Rivers<td><a href="b">Next</a></table></div>'
    )
    rows = "".join(f"<tr><td>Weir {n}<td>It raises the river by {n} metres." for n in range(30))
    html = f"{pager}<h2>9.4. Weirs</h2><table><tr><th>Name<th>Effect{rows}</table>"
    assert convert(html, "https://a.test/", View()).markdown.startswith("## 9.4. Weirs\n\n| Name")
