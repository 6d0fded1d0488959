import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from outrider import View
from outrider_extractor_html.document import convert
from outrider_extractor_html.threads import MAX_DEPTH
from outrider_lib_core.evidence.passages import passages

PROSE = "A gauge measures the depth of the river, and the logger sends a reading each hour. "


def read(html, url="https://a.test/page", view=None):
    page = f"<title>Gauges</title><nav><a href='/'>Home</a></nav><main><h1>Gauges</h1>{html}</main>"
    return convert(page, url, view or View()).markdown


def bylines(markdown):
    return re.findall(r"^((?:> )*)\*\*(.*)\*\*$", markdown, re.M)


def board_post(name, text):
    return f"""<div class="post"><dl class="postprofile">
        <dt><a class="username" href="/member.php?u=1">{name}</a></dt><dd>Posts: 912</dd>
        <dd><b>Joined:</b> Feb 04, 2015 6:38 pm</dd><dd class="score">77</dd></dl>
        <div class="postbody"><h3>Re: Gauges</h3><p class="author">Dec 27, 2023 10:00 am</p>
        <div class="content">{text}</div><div class="signature">Sent from my barge</div>
        <a href="/reply">Quote</a></div></div>"""


def comment(name, text, replies=""):
    return f"""<div class="comment"><div class="entry"><p><a class="author" href="/u/x">{name}</a>
        <span class="score">4 points</span> <time datetime="2024-05-01T10:00">May</time></p>
        <div class="md"><p>{text}</p></div></div><div class="child">{replies}</div></div>"""


def answer(kind, name, votes, text, comments=""):
    return f"""<div class="{kind}"><div class="post-layout">
        <div class="votecell"><div itemprop="upvoteCount">{votes}</div></div>
        <div class="cell"><div itemprop="text"><p>{text}</p></div>
        <div class="post-signature">edited <span class="relativetime">Jun 9, 2023 at 1:00</span>
        <a href="/users/9/editor">editor</a></div>
        <div class="post-signature">answered <span class="relativetime">Mar 4, 2022 at 1:00</span>
        <div class="user-details"><a href="/users/1/x">{name}</a>
        <span class="reputation-score">1,204</span></div></div></div>
        <div class="notes"><ul>{comments}</ul></div></div></div>"""


def test_a_board_gives_each_author_and_date_without_the_clutter():
    markdown = read(board_post("ann", PROSE) + board_post("bo", "Thanks!"))
    assert markdown.endswith(
        f"**ann · Dec 27, 2023**\n\n{PROSE.strip()}\n\n**bo · Dec 27, 2023**\n\nThanks!"
    )
    assert not re.search("Joined|912|barge|Quote|Re:", markdown)


def test_answers_have_their_own_author_votes_and_comments():
    note = """<li class="comment"><span class="comment-copy">Which index?</span> –
        <a class="comment-user" href="/users/4/di">di</a></li>"""
    answers = answer("answer accepted-answer", "bo", 187, "Add an index.", note)
    answers += answer("answer", "cy", -6, "Turn it off.")
    markdown = read(answer("question", "ann", 41, PROSE) + f"<div id='answers'>{answers}</div>")
    assert bylines(markdown) == [
        ("", "ann · Mar 4, 2022 · 41 votes"),
        ("", "bo · Mar 4, 2022 · 187 votes · accepted answer"),
        ("> ", "di"),
        ("", "cy · Mar 4, 2022 · -6 votes"),
    ]
    assert "> Which index?\n" in markdown


trees = st.recursive(st.just([]), lambda inner: st.lists(inner, max_size=3), max_leaves=8)


@given(st.lists(trees, min_size=2, max_size=3))
def test_every_reply_stands_under_what_it_answers(forest):
    expected = []

    def write(replies, depth):
        name = f"user{len(expected)}"
        expected.append(("> " * min(depth, MAX_DEPTH), name))
        return comment(name, f"Said {name}.", "".join(write(r, depth + 1) for r in replies))

    markdown = read("".join(write(tree, 0) for tree in forest))
    assert bylines(markdown) == [(at, f"{name} · 2024-05-01 · 4 votes") for at, name in expected]
    assert all(f"{at}Said {name}." in markdown for at, name in expected)


def test_a_long_chain_of_replies_is_whole_and_its_depth_bounded():
    html = ""
    for number in reversed(range(30)):
        html = comment(f"user{number}", f"Reply {number}.", html)
    depths = [len(margin) // 2 for margin, _ in bylines(read(html))]
    assert depths == [min(number, MAX_DEPTH) for number in range(30)]


def test_rows_that_state_their_indent_are_nested():
    story = f"""<table class="fatitem"><tr><td><span class="score">52 points</span> by
        <a class="hnuser" href="user?id=eve">eve</a> <span class="age">3 hours ago</span></td></tr>
        <tr><td><div class="toptext">{PROSE * 9}</div></td></tr></table>"""
    rows = "".join(
        f"""<tr class="athing comtr"><td><table><tr><td class="ind" indent="{indent}"></td>
        <td><div><a class="hnuser" href="user?id={name}">{name}</a>
        <span class="age">2 hours ago</span></div>
        <div class="comment"><div class="commtext c00">{PROSE}</div></div></td></tr></table></td></tr>"""
        for name, indent in (("ann", 0), ("bo", 1), ("cy", 2), ("di", 0))
    )
    assert bylines(read(f"{story}<table class='comment-tree'>{rows}</table>")) == [
        ("", "eve · 3 hours ago · 52 votes"),
        ("", "ann · 2 hours ago"),
        ("> ", "bo · 2 hours ago"),
        ("> > ", "cy · 2 hours ago"),
        ("", "di · 2 hours ago"),
    ]


def test_an_issue_whose_texts_are_table_cells():
    html = "".join(
        f"""<div class="timeline-comment"><h3><a class="author Link" href="/{name}">{name}</a>
        commented <relative-time datetime="2024-02-03T01:00:00Z">Feb 3</relative-time></h3>
        <table><tr><td class="comment-body markdown-body"><p>{PROSE}</p><pre>run {name}</pre></td></tr>
        </table></div>"""
        for name in ("ann", "bo")
    )
    markdown = read(html)
    assert bylines(markdown) == [("", "ann · 2024-02-03"), ("", "bo · 2024-02-03")]
    assert "```\nrun bo\n```" in markdown


def test_a_post_without_an_author_is_not_given_to_one_it_quotes_or_follows():
    quote = "<blockquote><a class='username' href='/u/ann'>ann</a> wrote this</blockquote>No."
    markdown = read(board_post("ann", PROSE) + board_post("", quote) + board_post("cy", PROSE))
    assert [line.split(" · ")[0] for _, line in bylines(markdown)] == [
        "ann",
        "unknown author",
        "cy",
    ]


def test_a_name_stays_text():
    name = "<i>[a](//b.test)**"
    html = MarkdownIt().render(read(board_post(escape(name), PROSE) + board_post("bo", PROSE)))
    assert f"<strong>{escape(name)} · " in html


@pytest.mark.parametrize("url", ["https://a.test/gauges", "https://a.test/community/gauges"])
@pytest.mark.parametrize("tag", ["p", "div"])
def test_comments_under_an_article_make_no_thread(url, tag):
    article = f"<article>{f'<{tag}>{PROSE * 3}</{tag}>' * 6}</article>"
    comments = comment("ann", "Nice one.") + comment("bo", "Agreed.")
    markdown = read(f"{article}<div id='comments'>{comments}</div>", url)
    assert PROSE in markdown
    assert "Nice one" not in markdown


@pytest.mark.parametrize(
    "card",
    [
        "<div class='post'><h2><a href='/{0}'>On {0}</a></h2>{1}</div>",
        "<div class='review'>{1}</div>",
    ],
)
def test_teasers_and_reviews_make_no_thread(card):
    inner = "<a class='author' href='/u/{0}'>{0}</a><div class='content'>{1}</div>"
    html = "".join(card.format(name, inner.format(name, PROSE)) for name in ("ann", "bo", "cy"))
    assert not bylines(read(html, "https://a.test/forum/"))


def test_a_selector_sees_the_page_as_it_is():
    html = board_post("ann", "<p>One.</p>") + board_post("bo", "<p>Two.</p>")
    assert read(html, view=View(selector=".content > p")) == "One.\n\nTwo."


def test_each_passage_lies_in_one_post_and_names_its_author():
    reply = comment("bo", "Weirs silt up. " * 90)
    markdown = read(comment("ann", PROSE, reply) + comment("cy", "Use radar."))
    for word, name in (("logger", "ann"), ("silt", "bo"), ("radar", "cy")):
        found = [each for each in passages(markdown) if word in markdown[each.start : each.end]]
        assert found
        assert all(each.heading.split(" > ")[-1].startswith(f"{name} · ") for each in found)


@pytest.mark.parametrize(("note", "author"), [("last post by", "ann"), ("with", "unknown author")])
def test_another_member_named_above_a_post_is_not_its_author(note, author):
    other = f"<span>{note} <a href='/members/zed'>zed</a></span>"
    html = "".join(
        f"<div class='post'>{above}<a href='/members/{name}'>{name}</a>"
        f"<div class='post-body'>{PROSE}</div></div>"
        for above, name in ((other, "ann"), ("", "bo"), ("", "cy"))
    )
    assert [line for _, line in bylines(read(html))] == [author, "bo", "cy"]


def test_a_date_without_a_time_counts_where_it_says_posted():
    posts = board_post("ann", PROSE) + board_post("bo", "Thanks!")
    markdown = read(posts.replace("Dec 27, 2023 10:00 am", "Posted Mar 4, 2022"))
    assert [line for _, line in bylines(markdown)] == ["ann · Mar 4, 2022", "bo · Mar 4, 2022"]
