import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from outrider import OutriderError, View
from outrider_extractor_html.document import convert

URL = "https://a.test/docs/page.html"
PROSE = "<p>A gauge measures the depth of the river, and the logger sends a reading each hour.</p>"
FRAME = """<title>Gauges</title><header><nav><a href="/">Home</a> <a href="/jobs">Careers</a></nav>
    </header><main><h1>Gauges</h1>{}</main><footer><p>All rights reserved.</p></footer>"""


def whole(html):
    return convert(html, URL, View("page")).markdown


def main(html):
    return convert(FRAME.format(PROSE + html + PROSE.replace("gauge", "weir")), URL, View())


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<pre><code class="language-py">if a:\n    b()\n</code></pre>', "```py\nif a:\n    b()\n```"),
        ('<pre><span class="line">a</span>\n<span class="line"></span>\n<span class="line"> b</span></pre>', "```\na\n\n b\n```"),
        ('<pre><span class="line">a</span><span class="line"> b</span></pre>', "```\na\n b\n```"),
        ('<pre><span class="token-line">a<br></span><span class="token-line">b<br></span></pre>', "```\na\nb\n```"),
        ('<pre><div class="ec-line"><div class="gutter">1</div><div>a</div></div><div class="ec-line"><div>b</div></div></pre>', "```\na\nb\n```"),
        ('<pre><span class="lineno">1 </span>x = <span class="number">2</span><button>Copy</button></pre>', "```\nx = 2\n```"),
        ('<table><tr><td class="blob-num"></td><td> a</td></tr><tr><td class="blob-num"></td><td>b</td></tr></table>', "```\n a\nb\n```"),
        ('<table><tr><td><pre>1\n2</pre></td><td><pre><code class="language-c">a\nb</code></pre></td></tr></table>', "```c\na\nb\n```"),
        ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
        ("<p>Use <code>a`b</code>, 10<sup>3</sup> of H<sub>2</sub>O</p>", "Use ``a`b``, 10<sup>3</sup> of H<sub>2</sub>O"),
        ("<p>snake_case, 2 * 3, [1] and a &lt; b cost nothing</p>", "snake_case, 2 * 3, [1] and a < b cost nothing"),
        ("<p># not *bold* &lt;b&gt;</p><p>1. Mai</p>", "\\# not \\*bold\\* \\<b>\n\n1\\. Mai"),
        ("<p>[a]: /b</p>", "\\[a]: /b"),
        ("<p>&lt;<span>img&gt; [a]</span>(b) <code>c</code><code>d</code></p>", "\\<img> [a]\\(b) `cd`"),
        ("<p>$$a&lt;b$$</p>", "$$a< b$$"),
        ("<p><b>Bold </b>then<i> slanted</i></p>", "**Bold** then *slanted*"),
        ('<h2>Flow<a class="headerlink" href="#flow">¶</a></h2>', "## Flow"),
        ('<h2><a href="#flow">Flow</a></h2>', "## Flow"),
        ('<a href=" ../a b.html ">Up</a>', "[Up](https://a.test/a%20b.html)"),
        ('<a href="javascript:go()">Go</a>', "Go"),
        ('<a href="/c"><h3>Card</h3><p>Text</p></a>', "### [Card](https://a.test/c)\n\nText"),
        ('<img src="data:," srcset="s.png 1x, l.png 2x" alt="A">', "![A](https://a.test/docs/l.png)"),
        ('<ol start="9"><li>a<ul><li>b</li></ul></li><li><p>c</p><pre>d</pre></li></ol>', "9. a\n   - b\n10. c\n\n    ```\n    d\n    ```"),
        ("<blockquote><p>a</p><p>b<br>c</p></blockquote>", "> a\n>\n> b\n> c"),
        ("<p>So <math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>.</p>", "So $\\frac{a}{b^{2}}$."),
        ("<p>\\(a_1 * b_2\\)</p>", "\\(a_1 * b_2\\)"),
        ("<details><summary>Why?</summary>Because.</details>", "Why?\n: Because."),
        ("<details><summary><h3>Why?</h3></summary>Because.</details>", "### Why?\n\nBecause."),
        ("<details><summary>Why?</summary>So.<h2>Next</h2>On.</details>", "Why?\n: So.\n\n## Next\n\nOn."),
        ("<dl><dt>-q<dt>--quiet<dd><p>Less.<p>Much less.<dt>-v<dd>More.<dd>Loud.</dl>", "-q\n--quiet\n: Less.\n\n  Much less.\n\n-v\n: More.\n\n  Loud."),
        ("<dl><dt>a<dd>A.<dl><dt>b<dd>B.<pre>x\n y</pre></dl>Still A.</dl>", "a\n: A.\n\n  b\n  : B.\n\n    ```\n    x\n     y\n    ```\n\n  Still A."),
        ("<ul><li><dl><div><dt>a<dd><ol><li>x<li>y</ol></div></dl></ul>", "- a\n  : 1. x\n    2. y"),
        ("<dl><dt>Colour<dd><dt>Size<dd>L<dt>Weight</dl>", "Colour\n\nSize\n: L\n\nWeight"),
        ("<dl><dd>Indented.</dl><p>: not a definition</p>", "Indented.\n\n\\: not a definition"),
        ("<dl><dt><div>Ann</div><div>on<br>Monday</div><dd>Thanks.</dl>", "Ann on Monday\n: Thanks."),
        ("<dl><dt><a href=#a>One</a><dt><a href=#b>Two</a><dd><dl><dt><a href=#c>Three</a></dl></dl>", "One\n\nTwo\n\nThree"),
        ("<dl><dt>Name<dd><input><dt>Mail<dd><button>Send</button></dl>", "Name\n\nMail\n\nSend"),
        ('<dl><dt><span class="sig-name">read</span>(<em>*gauges</em>, <em>unit=None</em>)<a href="/src">[source]</a><a href="#read">¶</a><dd>Reads.</dl>', "`read(*gauges, unit=None)`\n: Reads."),
        ('<button aria-controls="a">Why?</button><div id="a" hidden>Because.</div>', "Why?\n\nBecause."),
        ('<p role="tab" id="t">Mac</p><div role="tabpanel" aria-labelledby="t" hidden>brew</div>', "**Mac**\n\nbrew"),
        ('<x-a><template shadowrootmode="open"><p>In <slot>no</slot></p></template>slot</x-a>', "In slot"),
        ("<table><tr><td><p>Only layout</p></td></tr></table>", "Only layout"),
        (
            "<table><tr><th rowspan=2>Kit<th colspan=2>Days<tr><th>Min<th>Max"
            "<tr><th rowspan=2>A|B<td>1<td><ul><li>x<li>y</ul><tr><td><td><code>a|b</code></table>",
            "| Kit | Days Min | Days Max |\n| --- | --- | --- |\n"
            "| A\\|B | 1 | - x<br>- y |\n| A\\|B |  | `a\\|b` |",
        ),
    ],
)  # fmt: skip
def test_markdown(html, markdown):
    assert whole(html) == markdown


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>unseen</p>",
        '<p style="DISPLAY : none">unseen</p>',
        '<p style="position:absolute;left:-9999px">unseen</p>',
        '<p style="opacity:0">unseen</p>',
        '<p style="color:#fff;background:#fff">unseen</p>',
        '<span style="font-size:0px">unseen</span>',
        '<style>/* a */ main .k, #z {visibility:hidden}</style><p class="k">unseen</p>',
        "<template><p>unseen</p></template><!-- unseen -->",
        "<noscript>Enable JavaScript, unseen.</noscript>",
        "<dialog><p>unseen</p></dialog>",
    ],
)
def test_hidden_text_stays_out(html):
    assert "unseen" not in whole(FRAME.format(PROSE + html))


@pytest.mark.parametrize(
    "html",
    [
        '<style>@media print {.k {display:none}}</style><p class="k">The key point.</p>',
        '<style>.k {display:none} .k.on {display:block}</style><p class="k">The key point.</p>',
        '<div class="hidden md:block"><p>The key point.</p></div>',
        '<div style="opacity:0;transform:scale(.9)"><p>The key point.</p></div>',
        '<section id="tags"><h2>Tags</h2><p>The key point is that a tag names a logger.</p></section>',
        '<section class="comments"><h2>Comments</h2><p>The key point: a comment starts with a hash.</p></section>',
        '<section id="cookies"><h2>Cookies</h2><p>The key point is that the client keeps them.</p></section>',
        '<aside class="admonition warning"><p>The key point: never open it wet.</p></aside>',
        '<figure><img src="a.png"><figcaption>The key point</figcaption></figure>',
        "<h2>The key point</h2><ul><li><a href='/a'>First guide</a></li></ul>",
    ],
)  # fmt: skip
def test_content_is_not_dropped_for_its_name(html):
    document = main(html)
    assert "The key point" in document.markdown
    assert "Careers" not in document.markdown
    assert "rights" not in document.markdown


def test_what_was_left_out_is_told_and_still_linked():
    document = main("<p hidden>12345</p>")
    assert document.omitted == {"hidden": 5, "navigation": 12, "footer": 20}
    assert document.links == ["https://a.test/", "https://a.test/jobs"]


@pytest.mark.parametrize(
    ("html", "wall"),
    [
        ("<title>Just a moment...</title><p>Checking</p>", "challenge"),
        ('<form id="challenge-form"></form><p>One more step</p>', "challenge"),
        ("<title>404 Not Found</title><h1>Not Found</h1><p>No such page.</p>", "error"),
        ('<nav><a href="/">Home</a></nav><div id="root"></div><script src="a.js"></script>', "shell"),
        ("<p>Loading…</p><script>go()</script>", "shell"),
        ("<noscript>You need to enable JavaScript.</noscript><script>go()</script>", "shell"),
        ('<p>Closed on Monday.</p><script src="count.js"></script>', None),
        (f"<title>Just a moment</title>{PROSE * 20}", None),
        (f"<title>How to fix 404 Not Found</title>{PROSE}", None),
    ],
)  # fmt: skip
def test_walls(html, wall):
    assert convert(html, URL, View()).wall == wall


def test_endless_nesting():
    assert "deep" in whole("<div>" * 3000 + "deep")
    with pytest.raises(OutriderError, match="nests"):
        whole("<div>" * 100_000)


@given(st.text(st.sampled_from("ab1 *_`[]()<>&#;!~\\-+.|=:"), min_size=1, max_size=25))
def test_text_stays_text(text):
    if "\\(" not in text and "\\[" not in text:  # TeX is left as it is.
        rendered = MarkdownIt().enable("strikethrough").render(whole(f"<p>{escape(text)}</p>"))
        assert LexborHTMLParser(rendered).text().split() == text.split()


TAGS = "div p a ul ol li table tr td th pre code b sup h1 img br math svg slot blockquote".split()
ATTRIBUTES = ["", " href=x", " src=i.png", " rowspan=0 colspan=99999", " hidden", " role=tab",
              " role=tabpanel", " class=line", " class=gutter", " start=-1 reversed", " class", " style"]  # fmt: skip
SOUP = st.lists(
    st.sampled_from(["word ", "1", "\n", '<template shadowrootmode="open">', "</template>"])
    | st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
    | st.sampled_from(TAGS).map("</{}>".format),
    max_size=40,
).map("".join)


@given(SOUP)
def test_any_markup_gives_clean_text(html):
    markdown = convert(html, URL, View()).markdown
    assert "\0" not in markdown
    assert json.loads(json.dumps(markdown).encode()) == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>a<code> </code>b, <i><code>X </code></i>and <code><i>Y</i> <i>Z</i></code>", "a b, *`X`* and `Y Z`"),
        ('<s>a</s> <strike>b</strike> <del><s>c</s></del>', "~~a~~ ~~b~~ ~~c~~"),
        ('<span style="text-decoration: line-through">9 €</span> 7 €', "~~9 €~~ 7 €"),
        ('<b class="line-through">9</b> <b class="hover:line-through">7</b>', "~~**9**~~ **7**"),
        ("<del><h2>Old</h2><p>Gone.</p></del><p>New.</p>", "## ~~Old~~\n\n~~Gone.~~\n\nNew."),
        ('<ul><li class="line-through">Done<li>Open</ul>', "- ~~Done~~\n- Open"),
        ('<table><tr><th>A<th>B<tr class="line-through"><td>1<td>2<tr><td>3<td>4</table>', "| A | B |\n| --- | --- |\n| ~~1~~ | ~~2~~ |\n| 3 | 4 |"),
    ],
)  # fmt: skip
def test_inline_marks(html, markdown):
    assert whole(html) == markdown


def test_a_note_does_not_end_a_definition():
    html = '<dl><dt>depth<dd><p>In metres.<div class="note"><h3>Note</h3><p>Not feet.</div><p>Or 0.'
    assert whole(html) == "depth\n: In metres.\n\n  Note\n\n  Not feet.\n\n  Or 0."


def test_signatures_in_a_table_of_one_column_are_terms():
    row = '<tr><td><p class="a"><code>f(x)</code><p class="a"><code>f(x, y)</code><p>Adds.'
    html = f"<table><thead><tr><th>Function<tbody>{row}<tr><td><p>Plain<p>Text.</table>"
    assert whole(html) == "Function\n\n`f(x)`\n`f(x, y)`\n: Adds.\n\nPlain\n\nText."


def test_a_run_of_bold_link_targets_is_a_list_of_entries():
    entry = '<a name="{0}"></a><p><b>SET </b><i>site.</i><b>{0};<br>GET {0};</b><p>Sets {0}.'
    markdown = whole("".join(map(entry.format, ("depth", "flow", "tide"))) + "<h2>End</h2><p>Bye.")
    assert markdown.endswith("**SET site.tide; GET tide;**\n: Sets tide.\n\n## End\n\nBye.")
    assert ": " not in whole(entry.format("depth"))
    longer = '</p><a name="m"></a><b>SET mode</b> slow | steady | fast | flood<p>Sets the mode.'
    assert whole(entry.format("depth") * 3 + longer).endswith("flood**\n: Sets the mode.")


def test_anchors_lead_to_their_blocks():
    document = main(
        '<section id="flow"><span id="old"></span><h2>Flow</h2><p>Fast <b id="word">water</b>.'
        '<a name="next"></a></p><dl><dt id="depth">depth<dd><ul><li id="item">In metres.</ul></dl>'
        '<table><tr><th>A<th>B<tr id="row"><td>1<td>2</table><p id="flow">Again.</p></section>'
        '<p id="unseen" hidden>Elsewhere</p>'
    )
    lines = {name: document.markdown[at:].split("\n")[0] for name, at in document.anchors.items()}
    assert lines == {
        "flow": "## Flow",
        "old": "## Flow",
        "word": "Fast **water**.",
        "next": "depth",
        "depth": "depth",
        "item": ": - In metres.",
        "row": "| A | B |",
    }


def test_of_too_many_anchors_those_of_headings_stay():
    html = "".join(f'<p id="p{n}">Text</p>' for n in range(2100)) + '<h2 id="end">End</h2>'
    anchors = convert(html, URL, View("page")).anchors
    assert (len(anchors), "end" in anchors) == (2000, True)


def test_a_chapter_is_no_advert_because_of_its_id():
    prose = "<p>The <code>link</code> field joins two tables, and takes the model it points to.</p>"
    values = "<ul><li><a href='/a'>KEEP</a></li><li><a href='/b'>DROP</a></li></ul>"
    page = (
        f"<main><h1>Fields</h1><section id='related-fields'>{prose * 20}{values}</section></main>"
    )
    assert "KEEP" in convert(page, URL, View()).markdown
