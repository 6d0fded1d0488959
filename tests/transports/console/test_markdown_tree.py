"""The console's markdown: what is marked, what stays text, and how a long text is cut."""

from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from outrider_transport_console.markdown_parts import PART_CHARS, Part, parts
from outrider_transport_console.markdown_tree import tree

SYNTAX = [*"\n\r\t *_`[]()!|\\>:#-&\0😀a", "\n\n", "```", "~~", "<sup>", "</sup>", "<br>", "[1]"]
SYNTAX += ["1. ", "- [x] ", "\n: ", "|a|\n|-|\n", "](u)", "&amp;", "[Page 1]\n"]
SHAPES = [
    "{} {} {}",
    "## {} **{}** ~~{}~~",
    "[{}](http://x/same(same)) {} ![{}](same.png)",
    "| {} | b |\n|---|---|\n| a \\| {} | `a \\| {}` |",
    "> - {}\n>   {}\n>\n>   ```same\n>   {}\n>   ```",
    "{}\n: {}<br>😀<sup>{}</sup>",
    "- [x] {} &amp; \\[{}\\]\r\n- `{}`",
]


def whole(markdown, span=None):
    return tree(markdown, Part(0, len(markdown)), span)


def text_of(nodes, marked="{}"):
    texts = []
    for node in nodes:
        if isinstance(node, str):
            texts.append(node)
        else:
            inner = text_of(node.get("children", []), marked)
            texts.append(marked.format(inner) if node["tag"] == "mark" else inner)
    return "".join(texts)


@given(st.lists(st.sampled_from(SHAPES), min_size=1, max_size=4), st.data())
def test_the_mark_is_on_the_very_word_among_its_likes(shapes, data):
    template = "\n\n".join(shapes)
    words = ["same"] * template.count("{}")
    words[data.draw(st.integers(0, len(words) - 1))] = "«same»"
    shown = template.format(*words)
    start, markdown = shown.index("«"), shown.replace("«same»", "same")
    assert text_of(whole(markdown, (start, start + 4)), "«{}»") == text_of(whole(shown))


@given(st.lists(st.sampled_from(SYNTAX)).map("".join), st.integers(0, 30), st.integers(0, 30))
@example("**a<sup>b**c</sup>", 0, 9)
def test_a_mark_changes_no_text(markdown, start, length):
    assert text_of(whole(markdown, (start, start + length))) == text_of(whole(markdown))


@pytest.mark.parametrize("text", ["<script>x</script>", "[a](javascript:x)", "[1]: see", "</sup>"])
def test_markup_stays_text(text):
    assert text_of(whole(text)) == text


@pytest.mark.parametrize(
    ("opening", "line", "tag"),
    [
        ("", "Some words.\n\n", "p"),
        ("```\n", "# code\n\n", "pre"),
        ("| a | b |\n|---|---|\n", "| one | two three four five six seven |\n", "table"),
        ("", "unbroken", "p"),
    ],
)
def test_a_long_text_is_cut_into_parts_that_read_alone(opening, line, tag):
    markdown = opening + line * (5 * PART_CHARS // len(line))
    cut = list(parts(markdown))
    assert (cut[0].start, cut[-1].end) == (0, len(markdown))
    assert all(one.end == other.start for one, other in pairwise(cut))
    assert max(part.end - part.start for part in cut) <= 3 * PART_CHARS
    assert {node["tag"] for node in tree(markdown, cut[1], None)} == {tag}


@pytest.mark.parametrize("before", ["Term\n", "Term\n\n", "Term\n: sense\n", "> a\n> ", "~~~ c\n"])
def test_a_tilde_opens_no_definition(before):
    assert "~ [expr] + [expr]" in text_of(whole(f"{before}~ [expr] + [expr]"))
